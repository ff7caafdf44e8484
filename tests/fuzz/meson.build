# Each target replays its corpus as a test. In the build that ./run makes, it is a fuzzer too.
fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')
fuzz_support = static_library('fuzz_support', 'fuzz.c', dependencies: support_dep)

targets = {'database': [], 'exif': [], 'finder': [], 'gallery': [], 'model': [], 'onnx': [],
           'options': [], 'picture': []}
if is_variable('cli_reader_sources')
  targets += {
    'lists': declare_dependency(sources: cli_reader_sources, include_directories: cli_includes,
                                dependencies: cli_reader_deps),
  }
endif

foreach name, extra : targets
  common = {'link_with': fuzz_support, 'dependencies': [support_dep, extra]}
  source = 'fuzz_@0@.c'.format(name)
  if fuzzing
    executable('fuzz_' + name, source, link_args: '-fsanitize=fuzzer', kwargs: common)
  else
    replay = executable('replay_' + name, source, 'replay.c',
                        c_args: '-DTARGET="@0@"'.format(name), kwargs: common)
    test('replay_' + name, replay, timeout: 600)
  endif
endforeach

executable('write_seeds', 'write_seeds.c', link_with: fuzz_support, dependencies: support_dep)
