if get_option('python')
  subdir_done()
endif

cmake_folder = get_option('libdir') / 'cmake' / 'facemetric'

# The headers are found from the libraries' folder, so an installed tree can be moved.
cmake_headers = get_option('prefix') / get_option('includedir')
if not fs.is_absolute(cmake_folder)
  cmake_headers = get_option('includedir')
  foreach level : get_option('libdir').split('/')
    cmake_headers = '..' / cmake_headers
  endforeach
endif

cmake_facts = {
  'headers': cmake_headers,
  'shared': get_option('default_library') == 'static' ? 'FALSE' : 'TRUE',
  'packages': linked_packages,
  'version': meson.project_version(),
  'major': meson.project_version().split('.')[0],
  'pointer_size': cc.sizeof('void *'),
}
foreach name : ['facemetric-config.cmake', 'facemetric-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_facts, format: 'cmake@',
                 install_dir: cmake_folder)
endforeach
