description: mpicc compiles a C program, whose ranks start, all-reduce over shared memory and finalize.
order: 15
gpu: never
timeout_minutes: 5
apt: [libopenmpi-dev, openmpi-bin]
settings: [ranks, oversubscribe, shm_size]
