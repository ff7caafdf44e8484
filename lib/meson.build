sources = files(
  'core/container.c', 'core/file.c', 'core/hash.c', 'core/history.c', 'core/ignored.c', 'core/keys.c',
  'core/library.c', 'core/memory.c', 'core/name.c', 'core/options.c', 'core/parallel.c',
  'core/parameters.c', 'core/path.c', 'core/presets.c', 'core/progress.c', 'core/random.c',
  'core/save.c', 'core/sql.c', 'core/status.c', 'core/text.c', 'core/timeout.c',
  'kernels/bilinear.c', 'kernels/cpu.c', 'kernels/dense.c', 'kernels/descriptors.c',
  'kernels/ferns.c', 'kernels/filter.c', 'kernels/loops.c', 'kernels/panel.c', 'kernels/quantize.c',
  'kernels/scan.c',
  'image/black_border.c', 'image/bmp.c', 'image/colours.c',
  'image/decode.c', 'image/decoding.c', 'image/degrade.c', 'image/frame.c',
  'image/grey.c', 'image/heif.c', 'image/image.c', 'image/jpeg.c', 'image/landmarks.c',
  'image/marks.c', 'image/orientation.c', 'image/png.c', 'image/pnm.c', 'image/resample.c',
  'image/tiff.c', 'image/webp.c',
  'face/crop.c', 'face/detections.c', 'face/faces.c', 'face/flaws.c', 'face/handedness.c',
  'face/liveness.c', 'face/locator.c', 'face/search.c', 'face/shape.c', 'face/thumbnail.c',
  'face/yunet/finder.c', 'face/yunet/look.c',
  'face/cascade/cascade.c', 'face/cascade/descriptor.c', 'face/cascade/detect.c',
  'face/cascade/finder.c', 'face/cascade/finder_file.c', 'face/cascade/pyramid.c',
  'face/cascade/regressor.c',
  'features/branch.c', 'features/descriptors.c', 'features/embedding.c', 'features/extract.c',
  'features/family.c', 'features/front_end.c', 'features/gabor.c', 'features/illumination.c',
  'features/lbp.c', 'features/patterns.c', 'features/pixels.c', 'features/plan.c',
  'features/poem.c', 'features/region.c', 'features/sift.c',
  'network/network.c', 'network/onnx.c', 'network/protobuf.c', 'network/runtime.c',
  'network/tune.c',
  'learn/dataset.c', 'learn/labels.c', 'learn/pairs.c', 'learn/stage.c', 'learn/stage_file.c',
  'learn/isa/armijo.c', 'learn/isa/imitate.c', 'learn/linear/ridge.c',
  'learn/isa/loss.c', 'learn/isa/minibatch.c', 'learn/isa/network.c',
  'learn/isa/regroup.c', 'learn/isa/train.c', 'learn/linear/lda.c', 'learn/linear/pca.c',
  'learn/linear/svm.c', 'learn/linear/whiten.c', 'learn/rbm/epoch.c', 'learn/rbm/rbm.c',
  'decide/calibration.c', 'decide/calibration_fit.c', 'decide/calibration_pairs.c',
  'decide/copula.c', 'decide/decision.c', 'decide/degradation.c', 'decide/degradation_fit.c',
  'decide/margin.c', 'decide/reference.c', 'decide/roc.c', 'decide/thresholds.c',
  'decide/verdict.c',
  'model/assemble.c', 'model/builtin.c', 'model/compare.c', 'model/decider_file.c', 'model/embed.c',
  'model/extractor.c', 'model/import.c', 'model/migrate.c', 'model/model.c', 'model/model_file.c',
  'model/pipeline.c', 'model/pipeline_file.c', 'model/quality.c', 'model/recalibrate.c',
  'features/base.c', 'model/base.c', 'model/filters.c', 'model/reconstruct.c', 'model/supplement.c', 'model/verify.c',
  'model/import_liveness.c', 'model/liveness.c',
  'batch/embed.c', 'batch/folder.c', 'batch/pictures.c', 'batch/results.c',
  'train/baseline.c', 'train/calibrate.c', 'train/check_network.c', 'train/feature_cache.c',
  'train/fit.c', 'train/fit_degradation.c', 'train/fit_isa.c', 'train/fit_rbm.c',
  'train/fit_reduce.c', 'train/fit_reference.c', 'train/fusion.c', 'train/join.c',
  'train/selection.c', 'train/split.c', 'train/thumbnail.c', 'train/train.c', 'train/trainer.c',
  'train/framing.c', 'train/inherit.c', 'train/outcome.c',
  'train/blend.c', 'train/fit_student.c', 'train/teacher.c', 'train/variation.c',
  'gallery/access.c', 'gallery/ask.c', 'gallery/enroll.c', 'gallery/gallery.c', 'gallery/guard.c',
  'gallery/matches.c', 'gallery/people.c', 'gallery/probe.c', 'gallery/roster.c', 'gallery/save.c',
  'gallery/transaction.c', 'gallery/contents/change.c', 'gallery/contents/contents.c',
  'gallery/contents/edit.c', 'gallery/contents/journal.c', 'gallery/contents/sample.c',
  'gallery/search/ranking.c', 'gallery/search/search.c', 'gallery/search/sweep.c',
  'gallery/storage/file.c', 'gallery/storage/format.c', 'gallery/storage/index.c',
  'gallery/storage/open.c', 'gallery/storage/stamp.c', 'gallery/storage/unsaved.c',
  'gallery/storage/database/database.c', 'gallery/storage/database/mirror.c',
  'gallery/storage/database/partial.c', 'gallery/storage/database/rows.c',
  'gallery/storage/database/schema.c',
  'cluster/facts.c', 'cluster/forest.c', 'cluster/groups.c', 'cluster/linkage.c', 'cluster/names.c',
  'cluster/neighbours.c',
  'album/album.c', 'album/edit.c', 'album/regroup.c', 'album/sightings.c', 'album/store.c',
  'album/survey.c', 'album/update.c',
  'visit/visit.c', 'visit/visitor.c', 'visit/vitals.c',
  'kinds.c',
)
sources += files(get_option('training') ? 'core/blas.c' : 'core/blas_none.c')
vector_sources = files(
  'kernels/bilinear_vector.c', 'kernels/dense_vector.c', 'kernels/descriptors_vector.c',
  'kernels/ferns_vector.c', 'kernels/filter_vector.c', 'kernels/panel_vector.c',
  'kernels/scan_vector.c', 'kernels/loops.c',
)

private_includes = [public_includes, include_directories('.')]
library_dependencies = [openblas, libpng, zlib, libjpeg, threads, maths, dl]

# Only these files may use AVX2. kernels/cpu.h decides at run time whether they are called.
vector_arguments = ['-ffp-contract=fast', '-Wno-psabi', '-DFM_VECTOR_BUILD']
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
vector_objects = [vector_kernels.extract_all_objects(recursive: false)]

# The kernel for many probes is also built for the later instruction sets.
avx512 = ['-mavx512f', '-mavx512bw', '-mprefer-vector-width=512']
panel_variants = {
  'x86_64': {'avx512': avx512, 'dot': avx512 + ['-mavx512vnni']},
  'aarch64': {'dot': ['-march=armv8.2-a+dotprod']},
}
foreach name, arguments : panel_variants.get(host_machine.cpu_family(), {})
  vector_objects += static_library(
    'panel_' + name,
    'kernels/panel_vector.c',
    c_args: vector_arguments + arguments + ['-DFM_PANEL_NAME=fm_panel_' + name],
    include_directories: private_includes,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach

library_arguments = ['-ffp-contract=off']

summary('utf8proc', utf8proc.found(), bool_yn: true, section: 'Optional libraries')
if utf8proc.found()
  library_dependencies += utf8proc
  library_arguments += '-DFM_HAVE_UTF8PROC'
endif

# These are loaded at first use, so only their headers are needed here.
optional_libraries = {
  'heif': ['libheif', '>=1.13'],
  'webp': ['libwebpdemux', '>=1.0'],
  'tiff': ['libtiff-4', '>=4.5'],
  'sqlite': ['sqlite3', '>=3.31'],
}
foreach name, wanted : optional_libraries
  found = dependency(wanted[0], version: wanted[1], required: get_option(name))
  summary(name, found.found(), bool_yn: true, section: 'Optional libraries')
  if found.found()
    library_dependencies += found.partial_dependency(compile_args: true, includes: true)
    library_arguments += '-DFM_HAVE_' + name.to_upper()
  endif
endforeach

if get_option('builtin_model')
  finder = meson.project_source_root() / 'data' / 'finder.fmf'
  model = meson.project_source_root() / 'data' / 'builtin.fmm'
  supplement = meson.project_source_root() / 'data' / 'builtin-1.1.fms'
  dlib = meson.project_source_root() / 'data' / 'dlib.fms'
  library_arguments += ['-DFM_BUILTIN_FINDER="@0@"'.format(finder),
                        '-DFM_EARLIER_SUPPLEMENT="@0@"'.format(supplement),
                        '-DFM_DLIB_SUPPLEMENT="@0@"'.format(dlib),
                        '-DFM_BUILTIN_MODEL="@0@"'.format(model)]
  # The compiler does not report what .incbin reads, so an empty header changes along with it.
  sources += custom_target(input: [finder, model, supplement, dlib], output: 'builtin_stamp.h',
                           command: ['touch', '@OUTPUT@'])
endif

version_script = meson.current_source_dir() / 'facemetric.map'
libfacemetric = library(
  'facemetric',
  sources,
  objects: vector_objects,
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
