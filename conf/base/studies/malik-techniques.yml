title: "Malik et al.: techniques by cases by data set"
settings: {preset: malik-fast, models: [cross_encoder]}
grid:
  data: [WorldVista, UAV, PURE, OPENCOSS, StackOverflow, Bugzilla]
  technique: all
  augment.case: [I, II, III, I+II, I+III, II+III, I+II+III]
exclude:
  - {data: [StackOverflow, Bugzilla], technique: [actor_action, target_lemma]}
tables:
  - name: tables_4_and_5
    title: "Tables 4 and 5: F1 of the rare class"
    <<: &layout {rows: technique, columns: augment.case, panels: data, against: none}
    paper:
      f1:
        WorldVista:
          none: [0.817, 0.817, 0.817, 0.817, 0.817, 0.817, 0.817]
          shuffle: [0.858, 0.846, 0.904, 0.841, 0.880, 0.908, 0.871]
          back_translation: [0.807, 0.879, 0.866, 0.846, 0.864, 0.838, 0.892]
          paraphrase: [0.891, 0.890, 0.847, 0.856, 0.890, 0.858, 0.902]
          noun_verb: [0.788, 0.767, 0.824, 0.885, 0.812, 0.841, 0.754]
          actor_action: [0.886, 0.813, 0.844, 0.883, 0.849, 0.868, 0.879]
          target_lemma: [0.828, 0.853, 0.821, 0.866, 0.841, 0.857, 0.875]
          combined: [0.839, 0.846, 0.895, 0.839, 0.840, 0.854, 0.806]
        UAV:
          none: [0.698, 0.698, 0.698, 0.698, 0.698, 0.698, 0.698]
          shuffle: [0.811, 0.841, 0.770, 0.729, 0.774, 0.774, 0.818]
          back_translation: [0.823, 0.744, 0.832, 0.730, 0.774, 0.726, 0.747]
          paraphrase: [0.671, 0.675, 0.755, 0.541, 0.709, 0.836, 0.631]
          noun_verb: [0.719, 0.667, 0.548, 0.631, 0.810, 0.872, 0.774]
          actor_action: [0.828, 0.794, 0.775, 0.722, 0.747, 0.730, 0.791]
          target_lemma: [0.766, 0.759, 0.847, 0.812, 0.877, 0.877, 0.853]
          combined: [0.756, 0.883, 0.812, 0.782, 0.841, 0.907, 0.914]
        PURE:
          none: [0.841, 0.841, 0.841, 0.841, 0.841, 0.841, 0.841]
          shuffle: [0.832, 0.823, 0.853, 0.853, 0.835, 0.888, 0.806]
          back_translation: [0.836, 0.780, 0.918, 0.842, 0.867, 0.857, 0.833]
          paraphrase: [0.923, 0.776, 0.893, 0.861, 0.926, 0.835, 0.896]
          noun_verb: [0.896, 0.861, 0.896, 0.855, 0.914, 0.877, 0.893]
          actor_action: [0.893, 0.918, 0.858, 0.918, 0.896, 0.893, 0.922]
          target_lemma: [0.871, 0.918, 0.918, 0.896, 0.896, 0.918, 0.918]
          combined: [0.896, 0.871, 0.918, 0.952, 0.918, 0.918, 0.948]
        OPENCOSS:
          none: [0.683, 0.683, 0.683, 0.683, 0.683, 0.683, 0.683]
          shuffle: [0.588, 0.357, 0.500, 0.348, 0.377, 0.330, 0.539]
          back_translation: [0.266, 0.388, 0.133, 0.320, 0.000, 0.466, 0.300]
          paraphrase: [0.460, 0.527, 0.285, 0.487, 0.410, 0.476, 0.416]
          noun_verb: [0.361, 0.522, 0.355, 0.206, 0.194, 0.428, 0.261]
          actor_action: [0.644, 0.555, 0.644, 0.583, 0.669, 0.455, 0.507]
          target_lemma: [0.472, 0.478, 0.490, 0.433, 0.609, 0.605, 0.555]
          combined: [0.565, 0.693, 0.634, 0.500, 0.666, 0.511, 0.563]
        StackOverflow:
          none: [0.227, 0.227, 0.227, 0.227, 0.227, 0.227, 0.227]
          shuffle: [0.644, 0.534, 0.567, 0.582, 0.596, 0.479, 0.582]
          back_translation: [0.608, 0.620, 0.586, 0.568, 0.582, 0.615, 0.537]
          paraphrase: [0.608, 0.625, 0.625, 0.681, 0.607, 0.617, 0.686]
          noun_verb: [0.591, 0.652, 0.593, 0.562, 0.506, 0.503, 0.599]
          combined: [0.552, 0.589, 0.582, 0.606, 0.571, 0.563, 0.631]
        Bugzilla:
          none: [0.699, 0.699, 0.699, 0.699, 0.699, 0.699, 0.699]
          shuffle: [0.580, 0.772, 0.705, 0.804, 0.769, 0.754, 0.784]
          back_translation: [0.713, 0.724, 0.735, 0.719, 0.756, 0.741, 0.747]
          paraphrase: [0.750, 0.752, 0.732, 0.753, 0.764, 0.770, 0.776]
          noun_verb: [0.684, 0.736, 0.696, 0.633, 0.698, 0.687, 0.725]
          combined: [0.737, 0.739, 0.758, 0.673, 0.704, 0.678, 0.711]
  - name: figures_2_and_3
    title: "Figs. 2 and 3: macro F1 and its change"
    <<: *layout
    metrics: [macro_f1]
    plot: heat_map
  - name: table_6
    title: "Table 6: gains of each technique's best case, chosen after the fact"
    <<: *layout
    kind: gains
    metrics: [macro_precision, macro_recall, macro_f1]
    paper:  # mean, largest; the last two techniques are not legible in our copy
      macro_precision: {shuffle: [0.044, 0.105], back_translation: [0.046, 0.107], paraphrase: [0.057, 0.161], noun_verb: [0.046, 0.123], actor_action: [0.041, 0.123]}
      macro_recall: {shuffle: [0.079, 0.205], back_translation: [0.075, 0.204], paraphrase: [0.081, 0.216], noun_verb: [0.076, 0.231], actor_action: [0.038, 0.058]}
      macro_f1: {shuffle: [0.079, 0.210], back_translation: [0.072, 0.197], paraphrase: [0.083, 0.231], noun_verb: [0.076, 0.231], actor_action: [0.043, 0.064]}
