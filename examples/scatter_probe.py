"""A probe of your own: matrixbuild calls whichever of these two functions the file has."""


def on_gpu(probe):
    import torch
    from torch_scatter import scatter_max

    values, groups = torch.tensor([1.0, 5.0, 2.0, 4.0]).cuda(), torch.tensor([0, 0, 1, 1]).cuda()
    probe.require_close("scatter_max on the GPU", scatter_max(values, groups)[0].tolist(), [5.0, 4.0], 0)
