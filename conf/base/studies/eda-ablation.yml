title: "EDA-AREI against its Bi-LSTM, with each of its two steps alone"
settings: {preset: eda-arei-fast, models: [bilstm], split.train_share: 0.35}
grid:
  data: [reviews]
  negatives: [random]
  seed: [0, 1, 2]
  arrangement:
    Bi-LSTM: {denoise.enabled: false, augment.enabled: false}
    EDA-AREI: {}
    denoiser only: {augment.enabled: false}
    copies only: {denoise.enabled: false}
tables:
  - {name: ablation, title: "Each step alone and both together", rows: arrangement, metrics: [accuracy, f1, auc], against: Bi-LSTM}
