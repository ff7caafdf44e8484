sources = files(run_command('sh', '-c', 'ls */*.c | grep -v _vector.c', check: true).stdout().split())
vector_sources = files(run_command('sh', '-c', 'ls kernels/*_vector.c', check: true).stdout().split())

private_includes = [public_includes, include_directories('.')]
library_dependencies = [openblas, libpng, libjpeg, threads, maths]

# Only these files may use AVX2. kernels/cpu.h decides at run time whether they are called.
vector_arguments = ['-ffp-contract=fast', '-Wno-psabi']
if host_machine.cpu_family() == 'x86_64'
  vector_arguments += ['-mavx2', '-mfma', '-mpopcnt']
endif
vector_kernels = static_library(
  'vector_kernels',
  vector_sources,
  c_args: vector_arguments,
  include_directories: private_includes,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

library_arguments = ['-ffp-contract=off']
if get_option('builtin_model')
  foreach macro, name : {'FINDER': 'finder.fmf', 'MODEL': 'builtin.fmm'}
    foreach path : [meson.project_source_root() / 'data' / name, '/tmp/team' / name]
      if fs.exists(path)
        library_arguments += '-DFM_BUILTIN_@0@="@1@"'.format(macro, path)
        break
      endif
    endforeach
  endforeach
endif

version_script = meson.current_source_dir() / 'facemetric.map'
libfacemetric = library(
  'facemetric',
  sources,
  objects: vector_kernels.extract_all_objects(recursive: false),
  c_args: library_arguments,
  include_directories: private_includes,
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: meson.project_version(),
  install: not get_option('python'),
)

if not get_option('python')
  install_subdir('../include/facemetric', install_dir: get_option('includedir'))
endif

facemetric_dep = declare_dependency(link_with: libfacemetric, include_directories: public_includes)
meson.override_dependency('facemetric', facemetric_dep)

# The tests and the tools reach inside the library, so they link its objects.
internals_dep = declare_dependency(
  link_with: static_library(
    'internals',
    objects: (get_option('default_library') == 'both' ? libfacemetric.get_shared_lib()
              : libfacemetric).extract_all_objects(recursive: true),
    build_by_default: false,
  ),
  include_directories: private_includes,
  dependencies: library_dependencies,
)
