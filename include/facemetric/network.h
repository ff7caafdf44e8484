/**
 * @file
 * Models that run a pretrained network, which ONNX Runtime evaluates.
 *
 * Such a model holds its networks, and works with every call. The runtime, of release 1.8 or later,
 * is loaded when an ONNX file is imported or a picture is worked on. So a stored model opens, and
 * its templates are compared and searched, without it. Another release of the runtime may change a
 * template's last digits. A call that needs the runtime and finds none is FM_ERROR_UNSUPPORTED. It
 * is taken from the first of these that is set:
 *
 * 1. the environment variable `FACEMETRIC_ONNXRUNTIME`, which names the library's file;
 * 2. fm_set_onnxruntime();
 * 3. the system's `libonnxruntime.so.1`, `libonnxruntime.so`, or newest `libonnxruntime.so.1.*`.
 *
 * A network runs on the thread that gives it a picture, and starts no other. So `threads` holds,
 * and a host may fork between calls. The runtime's logging and telemetry are off. Some of its
 * builds know no switch for telemetry but the environment, so `ORT_DISABLE_TELEMETRY=1` is put
 * there before it is loaded. A host whose other threads read the environment sets that first.
 *
 * To train on top of a network, or to train with YuNet as the finder, give a trainer the options
 * `network` and `finder`.
 */
#ifndef FACEMETRIC_NETWORK_H
#define FACEMETRIC_NETWORK_H

#include <facemetric/model.h>

FM_BEGIN_DECLS

/**
 * Makes a model whose template is a face recognition network's output.
 *
 * Where the project has measured that very file, with these `network.*`, on aligned faces and
 * without `mirror`, the model comes calibrated. Otherwise it decides nothing until it is
 * calibrated, best by fm_model_calibrate_reference(); fm_model_info() tells `calibrated`.
 *
 * Its first calibration on pictures also checks it: a face must match a shifted copy of itself, and
 * strangers must spread out. A network that fails is FM_ERROR_DATA there, with the likely cause.
 *
 * A file that is damaged, keeps its weights in other files, has the wrong inputs or outputs, or
 * that the runtime cannot run, is FM_ERROR_FORMAT. Of two outputs, the first is the template.
 *
 * @param network An ONNX file, or a model file, whose network is taken without its training or
 * calibration.
 * @param finder  Optional: YuNet's ONNX file. NULL takes the option `finder`, or the finder of
 *                that model file, or else the built-in one.
 * @param options Optional: `network.*`, `detect.min_size`, `detect.threshold`, `limit.*`, `mirror`,
 *                and `input` with `face.*`. Under `input=crop` a picture is taken for the network's
 *                own aligned crop, unless `face.window` is set.
 * @param model   Receives the handle.
 */
FM_API fm_status_t fm_model_import_network(const char *network, const char *finder,
                                           const fm_options_t *options, fm_model_t **model);

/**
 * Names the file of ONNX Runtime's shared library, for a program that brings its own. NULL forgets
 * it. It holds for the whole process, and has no effect once a runtime has been loaded, or where
 * `FACEMETRIC_ONNXRUNTIME` is set.
 */
FM_API fm_status_t fm_set_onnxruntime(const char *path);

FM_END_DECLS

#endif
