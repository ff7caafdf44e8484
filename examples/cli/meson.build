if not get_option('cli')
  subdir_done()
endif

if not utf8proc.found()
  warning('The facemetric command is left out: it needs utf8proc (on Debian, libutf8proc-dev).')
  subdir_done()
endif

# These parse from memory and need no more of the command, so the fuzzers link them too.
cli_includes = include_directories('.')
cli_reader_deps = [utf8proc, dependency('iconv')]
cli_reader_sources = files(
  'input/encoding.c',
  'input/lists.c',
  'input/npy.c',
  'input/pair_lists.c',
  'input/table.c',
  'support/arena.c',
  'support/console.c',
  'support/escape.c',
  'support/files.c',
  'support/numbers.c',
)

cli_sources = files(
  'arguments.c',
  'commands/calibrate.c',
  'commands/cluster.c',
  'commands/detect.c',
  'commands/embed.c',
  'commands/enroll.c',
  'commands/export.c',
  'commands/fetch.c',
  'commands/index.c',
  'commands/info.c',
  'commands/match.c',
  'commands/migrate.c',
  'commands/options.c',
  'commands/people.c',
  'commands/photos.c',
  'commands/train.c',
  'commands/verify.c',
  'eval/charts.c',
  'eval/fold_cache.c',
  'eval/identify.c',
  'eval/lfw.c',
  'eval/lfw_protocol.c',
  'eval/report.c',
  'eval/scoreboard.c',
  'eval/sweep.c',
  'eval/trials.c',
  'eval/verification.c',
  'input/names.c',
  'main.c',
  'session.c',
  'support/cpus.c',
  'support/json.c',
  'support/output.c',
  'support/parallel.c',
  'work/canvas.c',
  'work/crop_names.c',
  'work/data.c',
  'work/default_model.c',
  'work/embedding.c',
  'work/evidence.c',
  'work/face_pictures.c',
  'work/outputs.c',
  'work/page.c',
  'work/pictures.c',
  'work/sorted_faces.c',
  'work/training.c',
  'work/training_report.c',
)

cli_arguments = ['-D_GNU_SOURCE'] + (get_option('training') ? ['-DWITH_OPENBLAS'] : [])
cli_deps = [cli_reader_deps, openblas, libpng, threads, maths, dl]
if get_option('python') # bindings/python links the command into the wheel
  subdir_done()
endif

# The installed command finds the library from its own place, so any prefix works, and can move.
if fs.is_absolute(get_option('bindir')) or fs.is_absolute(get_option('libdir'))
  cli_library_path = get_option('prefix') / get_option('libdir')
else
  cli_library_path = '$ORIGIN'
  foreach _ : get_option('bindir').split('/')
    cli_library_path = cli_library_path / '..'
  endforeach
  cli_library_path = cli_library_path / get_option('libdir')
endif

facemetric_command = executable(
  'facemetric',
  cli_reader_sources + cli_sources,
  c_args: cli_arguments,
  dependencies: [facemetric_dep, cli_deps],
  install: true,
  install_rpath: cli_library_path,
)
