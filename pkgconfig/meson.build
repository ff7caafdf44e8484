if get_option('python')
  subdir_done()
endif

pc_folder = get_option('libdir') / 'pkgconfig'

# The file finds the prefix from its own place, so an installed tree can be moved. /usr is spelled
# out, because pkg-config drops the system's own folders from the flags only when it can see them.
pc_prefix = get_option('prefix')
if pc_prefix != '/usr' and not fs.is_absolute(pc_folder)
  pc_prefix = '${pcfiledir}'
  foreach level : pc_folder.split('/')
    pc_prefix = pc_prefix / '..'
  endforeach
endif

# A static OpenBLAS needs libgfortran and that needs libquadmath, which openblas.pc leaves out. Our
# flags come before OpenBLAS's, where nothing wants libquadmath yet, so the symbol is asked for.
pc_private_libraries = ['-lm', '-ldl', '-pthread']
if get_option('training') and cc.find_library('quadmath', required: false).found()
  pc_private_libraries = ['-Wl,--undefined=quadmath_snprintf', '-lquadmath'] + pc_private_libraries
endif

configure_file(
  input: 'facemetric.pc.in',
  output: 'facemetric.pc',
  configuration: {
    'prefix': pc_prefix,
    'libdir': '${prefix}' / get_option('libdir'),
    'includedir': '${prefix}' / get_option('includedir'),
    'private_packages': linked_packages,
    'private_libraries': ' '.join(pc_private_libraries),
    'version': meson.project_version(),
  },
  install_dir: pc_folder,
)
