if not get_option('python')
  subdir_done()
endif

python = import('python').find_installation()

python.install_sources(
  'facemetric/__init__.py',
  'facemetric/_abi.py',
  'facemetric/_arrays.py',
  'facemetric/_batches.py',
  'facemetric/_calls.py',
  'facemetric/_pixels.py',
  'facemetric/_progress.py',
  'facemetric/album.py',
  'facemetric/errors.py',
  'facemetric/extractor.py',
  'facemetric/faces.py',
  'facemetric/folders.py',
  'facemetric/gallery.py',
  'facemetric/groups.py',
  'facemetric/image.py',
  'facemetric/matches.py',
  'facemetric/model.py',
  'facemetric/options.py',
  'facemetric/py.typed',
  'facemetric/scores.py',
  'facemetric/sklearn.py',
  'facemetric/trainer.py',
  'facemetric/visit.py',
  subdir: 'facemetric',
  pure: false,
)

# The wheel's own copy of the library. It has no version in its name: a wheel cannot hold links.
shared_library(
  'facemetric',
  link_whole: libfacemetric,
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  install: true,
  install_dir: python.get_install_dir(pure: false, subdir: 'facemetric'),
)
