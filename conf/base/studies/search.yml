title: Search for the bi-encoder's settings
settings: {models: [bi_encoder], denoise.enabled: false}
grid:
  data: [reviews]
search:
  trials: 20
  space:
    bi_encoder.learning_rate: {low: 2.0e-5, high: 5.0e-4, log: true}
    bi_encoder.temperature: {low: 0.03, high: 0.15}
    bi_encoder.batch_size: [32, 64, 128, 256]
