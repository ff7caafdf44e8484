project(
  'facemetric',
  'c',
  version: '1.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'optimization=3', 'debug=true',
                    'default_library=both'],
)

cc = meson.get_compiler('c')
fs = import('fs')

add_project_arguments(
  '-D_XOPEN_SOURCE=700',
  '-D_DEFAULT_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  cc.get_supported_arguments(
    '-fno-math-errno',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
  ),
  '-Wno-format-nonliteral',
  '-Wno-missing-field-initializers',
  language: 'c',
)

maths = cc.find_library('m', required: false)
dl = cc.find_library('dl', required: false)
threads = dependency('threads')
openblas = get_option('training') ? dependency('openblas') : []
libpng = dependency('libpng')
zlib = dependency('zlib')
libjpeg = dependency('libjpeg')
utf8proc = dependency('libutf8proc', required: get_option('utf8proc'))
linked_packages = ((get_option('training') ? 'openblas ' : '') + 'libpng zlib libjpeg' +
                   (utf8proc.found() ? ' libutf8proc' : ''))

public_includes = include_directories('include')

subdir('lib')
subdir('pkgconfig')
subdir('cmake')
subdir('examples/cli')
subdir('examples')
subdir('tools')
subdir('bindings/python')

check = dependency('check', required: get_option('tests'))
if check.found()
  subdir('tests')
endif
