support_dep = declare_dependency(
  link_with: static_library(
    'support',
    'support/crowd.c', 'support/picture_files.c', 'support/reseal.c', 'support/support.c',
    'support/tiny.c',
    c_args: '-DTESTS_FOLDER="@0@"'.format(meson.current_source_dir()),
    dependencies: [check, internals_dep],
  ),
  include_directories: include_directories('.'),
  dependencies: [check, internals_dep],
)

suites = [
  'batch/test_pictures',
  'cluster/test_groups',
  'core/test_file', 'core/test_options', 'core/test_parallel',
  'decide/test_calibration', 'decide/test_degradation', 'decide/test_reference',
  'decide/test_roc',
  'face/test_finder', 'face/test_flaws', 'face/test_geometry', 'face/test_locator',
  'features/test_descriptor_kernels', 'features/test_features',
  'gallery/test_database', 'gallery/test_database_damage', 'gallery/test_gallery_files',
  'gallery/test_gallery_pictures', 'gallery/test_local_strangers', 'gallery/test_many_probes',
  'gallery/test_search',
  'image/test_decode', 'image/test_frames', 'image/test_resample',
  'kernels/test_dense', 'kernels/test_panel',
  'learn/test_distill', 'learn/test_isa', 'learn/test_rbm',
  'learn/test_subspaces', 'learn/test_svm', 'learn/test_whiten',
  'model/test_kinds', 'model/test_model', 'model/test_model_file', 'model/test_model_threads',
  'train/test_isa_metric', 'train/test_join', 'train/test_kept', 'train/test_rbm_training',
  'train/test_split', 'train/test_trainer',
]
foreach suite : suites
  name = suite.split('/')[1]
  test(name, executable(name, suite + '.c', dependencies: support_dep), timeout: 600)
endforeach

# These run against each kind of storage.
foreach suite : ['gallery', 'gallery_threads', 'storage']
  foreach kind, path : {'file': 'people.fmg', 'database': 'people.db'}
    name = 'test_@0@_@1@'.format(kind, suite)
    test(name, executable(name, 'gallery/test_@0@.c'.format(suite), dependencies: support_dep,
                          c_args: '-DSTORED="@0@"'.format(path)), timeout: 600)
  endforeach
endforeach

if add_languages('cpp', native: false, required: false)
  test('test_cpp', executable('test_cpp', 'cpp/test_cpp.cpp', dependencies: support_dep,
                              override_options: ['cpp_std=c++17']))
endif

subdir('faults')
subdir('fuzz')
subdir('bench')
