if not get_option('tools')
  subdir_done()
endif

train_finder = executable(
  'train-finder',
  files(
    'finder/corpus.c',
    'finder/fern.c',
    'finder/main.c',
    'finder/scene.c',
    'finder/train_cascade.c',
    'finder/train_judge.c',
    'finder/train_steps.c',
  ),
  dependencies: internals_dep,
)

executable('label-faces', 'label_faces.c', dependencies: internals_dep)
executable('fit-network', 'fit_network.c', dependencies: internals_dep)
executable('fit-reference', 'fit_reference.c', dependencies: internals_dep)
