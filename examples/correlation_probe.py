"""A probe of your own: matrixbuild calls whichever of these two functions the file has."""


def correlate(probe, device):
    import torch
    from spatial_correlation_sampler import spatial_correlation_sample

    # With one-pixel kernels and patches, the correlation is a dot product over the channels.
    first, second = torch.randn(2, 1, 3, 8, 8, generator=torch.Generator().manual_seed(0))
    result = spatial_correlation_sample(first.to(device), second.to(device), 1, 1)
    expected = (first * second).sum(dim=1)
    probe.require_close(f"the correlation on {device}", result.flatten().tolist(), expected.flatten().tolist(), 1e-5)


def without_gpu(probe):
    correlate(probe, "cpu")


def on_gpu(probe):
    correlate(probe, "cuda")
