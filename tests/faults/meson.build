# The linker sends these calls through faults.c, which can make any one of them fail.
wrap_arguments = []
foreach name : ['malloc', 'calloc', 'realloc', 'strdup', 'free',
                'write', 'fsync', 'rename', 'pthread_create']
  wrap_arguments += '-Wl,--wrap=' + name
endforeach
faults = static_library('faults', 'faults.c', '../../examples/generate/portrait.c',
                        include_directories: '../../examples/cli', dependencies: support_dep)

foreach name : ['allocations', 'arguments', 'greedy_files', 'live_allocations', 'saving']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    c_args: '-DFM_HAVE_SQLITE' in library_arguments ? ['-DHAS_SQLITE'] : [],
    link_whole: faults,
    link_args: wrap_arguments,
    dependencies: support_dep,
  )
  test('faults_' + name, program, timeout: 600)
endforeach
