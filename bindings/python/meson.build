if not get_option('python')
  subdir_done()
endif

python = import('python').find_installation()

python.install_sources(
  'facemetric/__init__.py',
  'facemetric/__main__.py',
  'facemetric/_abi.py',
  'facemetric/_arrays.py',
  'facemetric/_batches.py',
  'facemetric/_calls.py',
  'facemetric/_dlib.py',
  'facemetric/_home.py',
  'facemetric/_minifasnet.py',
  'facemetric/_pixels.py',
  'facemetric/_progress.py',
  'facemetric/_sources.py',
  'facemetric/_torch.py',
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
  'facemetric/networks.py',
  'facemetric/options.py',
  'facemetric/py.typed',
  'facemetric/scores.py',
  'facemetric/sklearn.py',
  'facemetric/sorting.py',
  'facemetric/trainer.py',
  'facemetric/visit.py',
  subdir: 'facemetric',
  pure: false,
)

# The wheel's own copy of the library. It has no version in its name: a wheel cannot hold links.
package_folder = python.get_install_dir(pure: false, subdir: 'facemetric')
wheel_library = shared_library(
  'facemetric',
  link_whole: libfacemetric,
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  install: true,
  install_dir: package_folder,
)

# __main__.py runs this. meson-python takes the path to the library from the build's.
if is_variable('cli_sources')
  executable(
    'facemetric-command',
    cli_reader_sources + cli_sources,
    c_args: cli_arguments,
    include_directories: [cli_includes, public_includes],
    dependencies: cli_deps,
    link_with: wheel_library,
    install: true,
    install_dir: package_folder,
    install_rpath: '$ORIGIN',
  )
endif
