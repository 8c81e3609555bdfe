other_names: [mmdetection3d]
compiled_releases: <1
needs: [mmcv-full, mmcv]
