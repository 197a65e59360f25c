title: "EDA-AREI: people judge the flagged pairs"
settings: {preset: eda-arei-fast, models: [bilstm]}
grid:
  data: [reviews]
  negatives: [random]
  method: [EDA-AREI]
tables:
  - name: section_v_i
    title: "Section V-I: the paper's judges found over 90% of flagged pairs harmful, and disagreed on 8.5%"
    kind: blind_sample
