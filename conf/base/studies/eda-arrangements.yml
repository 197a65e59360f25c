title: "EDA-AREI: the order of denoising and augmentation"
settings: {preset: eda-arei-fast, models: [bilstm]}
grid:
  data: [reviews]
  negatives: all
  arrangement:
    denoise_augment: {}
    augment_denoise: {denoise.when: after}
    denoise: {augment.enabled: false}
    augment: {denoise.enabled: false}
    neither: {denoise.enabled: false, augment.enabled: false}
tables:
  - name: table_viii
    title: "Table VIII: arrangements"
    rows: arrangement
    columns: negatives
    metrics: [accuracy, f1, auc]
    against: "neither"
    paper:
      accuracy:
        "denoise_augment": [0.7119, 0.7914, 0.6905, 0.6902, 0.6824, 0.6848]
        "augment_denoise": [0.7076, 0.7828, 0.6858, 0.6865, 0.6811, 0.6756]
        "denoise": [0.7041, 0.7996, 0.6870, 0.6869, 0.6801, 0.6737]
        "augment": [0.6949, 0.7772, 0.6692, 0.6727, 0.6684, 0.6648]
        "neither": [0.6910, 0.7960, 0.6780, 0.6748, 0.6741, 0.6720]
      f1:
        "denoise_augment": [0.7130, 0.7927, 0.6993, 0.6868, 0.6813, 0.6876]
        "augment_denoise": [0.7061, 0.7893, 0.6909, 0.6923, 0.6897, 0.6748]
        "denoise": [0.6973, 0.8009, 0.6947, 0.6886, 0.6807, 0.6844]
        "augment": [0.6977, 0.7891, 0.6879, 0.6817, 0.6821, 0.6707]
        "neither": [0.6728, 0.7962, 0.6824, 0.6902, 0.6964, 0.6622]
      auc:
        "denoise_augment": [0.7566, 0.8355, 0.7337, 0.7258, 0.7214, 0.7198]
        "augment_denoise": [0.7583, 0.8342, 0.7280, 0.7311, 0.7246, 0.7165]
        "denoise": [0.7572, 0.8472, 0.7324, 0.7321, 0.7268, 0.7179]
        "augment": [0.7509, 0.8366, 0.7147, 0.7186, 0.7129, 0.7080]
        "neither": [0.7451, 0.8503, 0.7297, 0.7320, 0.7263, 0.7203]
