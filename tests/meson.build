support_dep = declare_dependency(
  link_with: static_library(
    'support',
    files(run_command('sh', '-c', 'ls support/*.c', check: true).stdout().split()),
    c_args: '-DTESTS_FOLDER="@0@"'.format(meson.current_source_dir()),
    dependencies: [check, internals_dep],
  ),
  include_directories: include_directories('.'),
  dependencies: [check, internals_dep],
)

foreach source : run_command('sh', '-c', 'ls */test_*.c | grep -v "^faults/\|^fuzz/"', check: false).stdout().split()
  name = fs.stem(source)
  test(name, executable(name, source, dependencies: support_dep), timeout: 600)
endforeach

foreach folder : ['faults', 'fuzz', 'bench']
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach
