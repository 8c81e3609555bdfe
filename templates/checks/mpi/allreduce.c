#include <mpi.h>
#include <stdio.h>

/* Each rank adds its number plus one, and reports only after it has finalized. */
int main(int argc, char** argv) {
  int rank, size, sum;
  if (MPI_Init(&argc, &argv) != MPI_SUCCESS) return 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int own = rank + 1;
  if (MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD) != MPI_SUCCESS) return 1;
  if (MPI_Finalize() != MPI_SUCCESS) return 1;
  printf("finalized rank %d of %d with sum %d\n", rank, size, sum);
  return 0;
}
