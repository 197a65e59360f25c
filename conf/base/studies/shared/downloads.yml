# What `pairsift download` fetches: by repository and commit, each file's place in the data folder.
https://raw.githubusercontent.com/garima2751/TF_CDN/745c4b317aec389dc6552a448a777904888eecd3:
  requirements/uav_clean_pairs.csv:
    path: Data/uav_clean_pairs.csv
    sha256: 46ae4f8e9988eec2edf58259958cd5dd332662b3c06968aea9add1f328f47f1c
  requirements/world_vista_clean_pairs.csv:
    path: Data/world_vista_clean_pairs.csv
    sha256: b8a38291902433f46ae1ec1bef2d34c4e9034f7ea9efefabf39a416f65a33583
  requirements/pure_clean_pairs.csv:
    path: Data/pure_clean_pairs.csv
    sha256: 0e96b7bc64fbd8affb73d8a8dc0ad9bf74669df6a36a84c1362d49e8c12d32f8
  requirements/open_coss_clean_pairs.csv:
    path: Data/open_coss_clean_pairs.csv
    sha256: b213abad6c7627b04f6186f8df118662af3fb571c6237a9a7fbed3132a1e45fb
  requirements/cdn_pairs.csv:
    path: Data/cdn_pairs.csv
    sha256: 068d231bd60ea9a6b68a555488f02e5c7ff80cd54e5076a65788354deb246775
  requirements/AA_train_1.json:
    path: Data/NER_Data/AA_train_1.json
    sha256: 8ccf562f1f2a00505c1cd6e032a58a6b1a3a0653911c04fd987e0a2a59d97d29
  requirements/AA_test_1.json:
    path: Data/NER_Data/AA_test_1.json
    sha256: ddcbe121dad98beb09d2803de0734d524f831bf6020f06f14e8eb0750d4dcaf8
https://raw.githubusercontent.com/hguo5/Caspar/3e277279eff3b7dbe2d0cdcd49c8a35fdfa43e3d:
  reviews/ManualLabels.csv:
    path: data/ManualLabels.csv
    sha256: b527c552e5a9e331f058f9e1c4977d7081ef0f3eb239f2284d940dd08589f3dd
