"""The shared library and the signatures of the functions that the package calls."""

import ctypes
import functools
import os
from pathlib import Path
from typing import Any

STATUS = ctypes.c_int
INT = ctypes.c_int
SIZE = ctypes.c_size_t
ID = ctypes.c_uint64
OFFSET = ctypes.c_ssize_t
FLOAT = ctypes.c_float
DOUBLE = ctypes.c_double
TEXT = ctypes.c_char_p
POINTER = ctypes.c_void_p
PROGRESS = ctypes.CFUNCTYPE(INT, POINTER, TEXT, DOUBLE)

DEFAULT_RATE = -1.0
CLOSED_SET = 1.0
LANDMARK_COUNT = 28
FOLDER_UNLABELLED, FOLDER_BY_PERSON = 0, 1
FACT_WAS_IN, FACT_IS_IN, FACT_NOT_IN, FACT_IGNORED = 0, 1, 2, 3
FACE_LARGEST, FACE_UNAMBIGUOUS, FACE_ALL = 0, 1, 2

_CLUSTER = (STATUS, [POINTER, POINTER, SIZE, SIZE, POINTER, POINTER, POINTER, POINTER, POINTER])

SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    # status.h
    "fm_version": (TEXT, []),
    "fm_last_error": (TEXT, []),
    "fm_last_warning": (TEXT, [SIZE]),
    "fm_free": (None, [POINTER]),
    # options.h
    "fm_options_create": (STATUS, [TEXT, POINTER]),
    "fm_options_destroy": (None, [POINTER]),
    "fm_options_set": (STATUS, [POINTER, TEXT, TEXT]),
    "fm_options_get": (STATUS, [POINTER, TEXT, POINTER]),
    "fm_options_ignored": (TEXT, [POINTER, TEXT, SIZE]),
    "fm_options_describe": (TEXT, [SIZE, INT]),
    # image.h
    "fm_image_load": (STATUS, [TEXT, POINTER, POINTER]),
    "fm_image_load_memory": (STATUS, [POINTER, SIZE, POINTER, POINTER]),
    "fm_image_create": (STATUS, [POINTER, SIZE, SIZE, SIZE, OFFSET, INT, POINTER, POINTER]),
    "fm_image_destroy": (None, [POINTER]),
    "fm_image_width": (SIZE, [POINTER]),
    "fm_image_height": (SIZE, [POINTER]),
    "fm_image_pixels": (STATUS, [POINTER, POINTER, SIZE]),
    "fm_image_set_landmarks": (STATUS, [POINTER, POINTER, SIZE]),
    "fm_image_set_box": (STATUS, [POINTER, FLOAT, FLOAT, FLOAT, FLOAT]),
    "fm_landmark_name": (TEXT, [SIZE]),
    # faces.h
    "fm_faces_destroy": (None, [POINTER]),
    "fm_faces_count": (SIZE, [POINTER]),
    "fm_faces_score": (DOUBLE, [POINTER, SIZE]),
    "fm_faces_box": (STATUS, [POINTER, SIZE, POINTER, SIZE]),
    "fm_faces_landmarks": (STATUS, [POINTER, SIZE, POINTER, SIZE]),
    "fm_faces_yaw": (DOUBLE, [POINTER, SIZE]),
    "fm_faces_roll": (DOUBLE, [POINTER, SIZE]),
    "fm_faces_quality": (DOUBLE, [POINTER, SIZE]),
    "fm_faces_flaw": (TEXT, [POINTER, SIZE, SIZE]),
    "fm_faces_liveness_score": (DOUBLE, [POINTER, SIZE]),
    "fm_faces_live": (INT, [POINTER, SIZE]),
    "fm_faces_crop": (STATUS, [POINTER, SIZE, POINTER, SIZE, POINTER, SIZE]),
    # verdict.h
    "fm_verdict_destroy": (None, [POINTER]),
    "fm_verdict_same": (INT, [POINTER]),
    "fm_verdict_different": (INT, [POINTER]),
    "fm_verdict_distance": (DOUBLE, [POINTER]),
    "fm_verdict_threshold": (DOUBLE, [POINTER]),
    "fm_verdict_probability": (DOUBLE, [POINTER]),
    "fm_verdict_basis": (TEXT, [POINTER, SIZE]),
    # pictures.h
    "fm_pictures_create": (STATUS, [POINTER]),
    "fm_pictures_destroy": (None, [POINTER]),
    "fm_pictures_add_file": (STATUS, [POINTER, TEXT, TEXT]),
    "fm_pictures_add_image": (STATUS, [POINTER, POINTER, TEXT]),
    "fm_pictures_add_folder": (STATUS, [POINTER, TEXT, INT, POINTER, POINTER]),
    "fm_pictures_count": (SIZE, [POINTER]),
    "fm_pictures_path": (TEXT, [POINTER, SIZE]),
    "fm_pictures_label": (TEXT, [POINTER, SIZE]),
    # results.h
    "fm_results_destroy": (None, [POINTER]),
    "fm_results_count": (SIZE, [POINTER]),
    "fm_results_status": (STATUS, [POINTER, SIZE]),
    "fm_results_faces": (POINTER, [POINTER, SIZE]),
    "fm_results_template": (STATUS, [POINTER, SIZE, SIZE, POINTER, SIZE]),
    "fm_results_sample": (STATUS, [POINTER, SIZE, POINTER]),
    # extractor.h
    "fm_extractor_create": (STATUS, [POINTER, POINTER]),
    "fm_extractor_destroy": (None, [POINTER]),
    "fm_extractor_length": (SIZE, [POINTER]),
    "fm_extractor_block_count": (SIZE, [POINTER]),
    "fm_extractor_block_width": (SIZE, [POINTER, SIZE]),
    "fm_extractor_block_length": (SIZE, [POINTER, SIZE]),
    "fm_extractor_extract": (STATUS, [POINTER, POINTER, POINTER, SIZE]),
    # model.h
    "fm_model_load_builtin": (STATUS, [POINTER]),
    "fm_model_load": (STATUS, [TEXT, POINTER, POINTER]),
    "fm_model_load_memory": (STATUS, [POINTER, SIZE, POINTER, POINTER]),
    "fm_model_save": (STATUS, [POINTER, TEXT]),
    "fm_model_force_save": (STATUS, [POINTER, TEXT]),
    "fm_model_save_memory": (STATUS, [POINTER, POINTER, POINTER]),
    "fm_model_destroy": (None, [POINTER]),
    "fm_model_template_length": (SIZE, [POINTER]),
    "fm_model_feature_length": (SIZE, [POINTER]),
    "fm_model_extractor": (STATUS, [POINTER, POINTER]),
    "fm_model_info": (TEXT, [POINTER, TEXT]),
    "fm_model_info_key": (TEXT, [SIZE]),
    "fm_model_detect": (STATUS, [POINTER, POINTER, POINTER, POINTER]),
    "fm_model_embed": (STATUS, [POINTER, POINTER, POINTER, SIZE]),
    "fm_model_assess": (STATUS, [POINTER, POINTER, POINTER, POINTER]),
    "fm_model_embed_pictures": (
        STATUS,
        [POINTER, POINTER, INT, POINTER, POINTER, POINTER, POINTER],
    ),
    "fm_model_embed_vectors": (STATUS, [POINTER, POINTER, SIZE, SIZE, POINTER, SIZE]),
    "fm_model_binarize": (STATUS, [POINTER, POINTER, SIZE, POINTER, SIZE]),
    "fm_model_hidden_count": (SIZE, [POINTER]),
    "fm_model_posteriors": (STATUS, [POINTER, POINTER, SIZE, POINTER, SIZE]),
    "fm_model_reconstruct_posteriors": (STATUS, [POINTER, POINTER, SIZE, POINTER, SIZE]),
    "fm_model_filter_count": (SIZE, [POINTER]),
    "fm_model_filter": (STATUS, [POINTER, SIZE, POINTER, SIZE]),
    "fm_model_reconstruct": (STATUS, [POINTER, POINTER, SIZE, POINTER, SIZE]),
    "fm_model_distances": (STATUS, [POINTER, POINTER, SIZE, POINTER, SIZE, SIZE, POINTER, SIZE]),
    "fm_model_compare": (STATUS, [POINTER, POINTER, POINTER, SIZE, POINTER]),
    "fm_model_probability": (DOUBLE, [POINTER, DOUBLE]),
    "fm_model_threshold": (STATUS, [POINTER, DOUBLE, POINTER]),
    "fm_model_verify_images": (STATUS, [POINTER, POINTER, POINTER, DOUBLE, POINTER, POINTER]),
    "fm_model_verify_templates": (
        STATUS,
        [POINTER, POINTER, POINTER, SIZE, DOUBLE, POINTER, POINTER],
    ),
    "fm_model_calibrate": (
        STATUS,
        [POINTER, POINTER, SIZE, SIZE, POINTER, POINTER, POINTER, POINTER],
    ),
    "fm_model_calibrate_pictures": (STATUS, [POINTER] * 7),
    "fm_model_calibrate_reference": (STATUS, [POINTER] * 7),
    "fm_model_restore_calibration": (STATUS, [POINTER, POINTER]),
    # liveness.h
    "fm_model_import_liveness": (STATUS, [POINTER, POINTER, SIZE, POINTER, POINTER]),
    "fm_model_copy_liveness": (STATUS, [POINTER, POINTER, POINTER]),
    "fm_model_drop_liveness": (STATUS, [POINTER, POINTER]),
    # network.h
    "fm_model_import_network": (STATUS, [TEXT, TEXT, POINTER, POINTER]),
    "fm_set_onnxruntime": (STATUS, [TEXT]),
    # trainer.h
    "fm_trainer_create": (STATUS, [POINTER, POINTER]),
    "fm_trainer_create_student": (STATUS, [POINTER, POINTER, POINTER]),
    "fm_trainer_destroy": (None, [POINTER]),
    "fm_trainer_add_image": (STATUS, [POINTER, POINTER, TEXT, POINTER]),
    "fm_trainer_add_pictures": (STATUS, [POINTER, POINTER, POINTER, POINTER, POINTER]),
    "fm_trainer_add_vector": (STATUS, [POINTER, POINTER, SIZE, TEXT, POINTER]),
    "fm_trainer_add_pair": (STATUS, [POINTER, SIZE, SIZE, INT]),
    "fm_trainer_exclude": (STATUS, [POINTER, POINTER, SIZE]),
    "fm_trainer_train": (STATUS, [POINTER, POINTER, POINTER, POINTER]),
    "fm_trainer_embed": (STATUS, [POINTER, POINTER, POINTER, SIZE, POINTER, SIZE]),
    "fm_trainer_epoch_count": (SIZE, [POINTER]),
    "fm_trainer_epoch": (STATUS, [POINTER, SIZE, POINTER, POINTER, POINTER, POINTER]),
    "fm_trainer_cancel": (None, [POINTER]),
    # gallery.h
    "fm_gallery_create": (STATUS, [POINTER, POINTER, POINTER]),
    "fm_gallery_load": (STATUS, [TEXT, POINTER, POINTER]),
    "fm_gallery_load_memory": (STATUS, [POINTER, SIZE, POINTER, POINTER]),
    "fm_gallery_open": (STATUS, [TEXT, POINTER, POINTER, POINTER]),
    "fm_gallery_save": (STATUS, [POINTER, TEXT]),
    "fm_gallery_force_save": (STATUS, [POINTER, TEXT]),
    "fm_gallery_save_memory": (STATUS, [POINTER, POINTER, POINTER]),
    "fm_gallery_destroy": (None, [POINTER]),
    "fm_gallery_begin": (STATUS, [POINTER]),
    "fm_gallery_commit": (STATUS, [POINTER]),
    "fm_gallery_rollback": (STATUS, [POINTER]),
    "fm_gallery_model": (STATUS, [POINTER, POINTER]),
    "fm_gallery_set_model": (STATUS, [POINTER, POINTER]),
    "fm_gallery_force_model": (STATUS, [POINTER, POINTER]),
    "fm_gallery_enroll": (STATUS, [POINTER, POINTER, TEXT, TEXT]),
    "fm_gallery_enroll_result": (STATUS, [POINTER, POINTER, SIZE, SIZE, TEXT, TEXT, POINTER]),
    "fm_gallery_enroll_template": (STATUS, [POINTER, POINTER, SIZE, TEXT, TEXT]),
    "fm_gallery_remove": (STATUS, [POINTER, TEXT]),
    "fm_gallery_remove_source": (STATUS, [POINTER, TEXT, TEXT]),
    "fm_gallery_rename": (STATUS, [POINTER, TEXT, TEXT]),
    "fm_gallery_merge": (STATUS, [POINTER, TEXT, TEXT]),
    "fm_gallery_force_merge": (STATUS, [POINTER, TEXT, TEXT]),
    "fm_gallery_ensure_metadata": (STATUS, [POINTER, TEXT, TEXT]),
    "fm_gallery_set_metadata": (STATUS, [POINTER, TEXT, TEXT]),
    "fm_gallery_match": (STATUS, [POINTER, POINTER, SIZE, DOUBLE, POINTER, POINTER]),
    "fm_gallery_match_template": (STATUS, [POINTER, POINTER, SIZE, SIZE, DOUBLE, POINTER, POINTER]),
    "fm_gallery_match_templates": (
        STATUS,
        [POINTER, POINTER, SIZE, SIZE, SIZE, DOUBLE, POINTER, POINTER],
    ),
    "fm_gallery_match_result": (
        STATUS,
        [POINTER, POINTER, SIZE, SIZE, DOUBLE, POINTER, POINTER, SIZE],
    ),
    "fm_gallery_threshold": (STATUS, [POINTER, DOUBLE, POINTER]),
    "fm_gallery_person_count": (SIZE, [POINTER]),
    "fm_gallery_unsaved": (INT, [POINTER]),
    "fm_gallery_template_count": (SIZE, [POINTER]),
    "fm_gallery_list": (STATUS, [POINTER, TEXT, POINTER]),
    "fm_roster_destroy": (None, [POINTER]),
    "fm_roster_count": (SIZE, [POINTER]),
    "fm_roster_label": (TEXT, [POINTER, SIZE]),
    "fm_roster_source": (TEXT, [POINTER, SIZE]),
    "fm_roster_metadata": (TEXT, [POINTER, SIZE]),
    "fm_roster_template": (STATUS, [POINTER, SIZE, POINTER, SIZE]),
    # matches.h
    "fm_matches_destroy": (None, [POINTER]),
    "fm_matches_identity": (TEXT, [POINTER]),
    "fm_matches_threshold": (DOUBLE, [POINTER]),
    "fm_matches_verdict": (POINTER, [POINTER, SIZE]),
    "fm_matches_count": (SIZE, [POINTER]),
    "fm_matches_label": (TEXT, [POINTER, SIZE]),
    "fm_matches_source": (TEXT, [POINTER, SIZE]),
    "fm_matches_metadata": (TEXT, [POINTER]),
    "fm_matches_distance": (DOUBLE, [POINTER, SIZE]),
    "fm_matches_probability": (DOUBLE, [POINTER, SIZE]),
    "fm_matches_warning": (TEXT, [POINTER, SIZE]),
    "fm_matches_faces": (POINTER, [POINTER]),
    # groups.h
    "fm_model_cluster": _CLUSTER,
    "fm_gallery_cluster": _CLUSTER,
    "fm_groups_destroy": (None, [POINTER]),
    "fm_groups_count": (SIZE, [POINTER]),
    "fm_groups_of": (SIZE, [POINTER, SIZE]),
    "fm_groups_label": (TEXT, [POINTER, SIZE]),
    "fm_groups_id": (ID, [POINTER, SIZE]),
    "fm_facts_create": (STATUS, [ID, POINTER]),
    "fm_facts_destroy": (None, [POINTER]),
    "fm_facts_add": (STATUS, [POINTER, SIZE, INT, ID]),
    "fm_model_regroup": (STATUS, [POINTER, POINTER, SIZE, SIZE, *[POINTER] * 6]),
    # album.h
    "fm_album_open": (STATUS, [TEXT, POINTER, POINTER, POINTER]),
    "fm_album_destroy": (None, [POINTER]),
    "fm_album_model": (STATUS, [POINTER, POINTER]),
    "fm_album_set_model": (STATUS, [POINTER, POINTER]),
    "fm_album_update": (STATUS, [POINTER, POINTER, SIZE, POINTER, POINTER, POINTER, POINTER]),
    "fm_album_add_group": (STATUS, [POINTER, TEXT, POINTER]),
    "fm_album_set_name": (STATUS, [POINTER, ID, TEXT]),
    "fm_album_find": (STATUS, [POINTER, TEXT, POINTER]),
    "fm_album_merge": (STATUS, [POINTER, ID, ID]),
    "fm_album_correct": (STATUS, [POINTER, ID, INT, ID]),
    "fm_album_forget": (STATUS, [POINTER, ID]),
    "fm_album_unnamed_again": (STATUS, [POINTER, POINTER]),
    "fm_album_list": (STATUS, [POINTER, ID, POINTER]),
    "fm_album_match": (STATUS, [POINTER, POINTER, POINTER, POINTER]),
    "fm_sightings_destroy": (None, [POINTER]),
    "fm_sightings_count": (SIZE, [POINTER]),
    "fm_sightings_id": (ID, [POINTER, SIZE]),
    "fm_sightings_group": (ID, [POINTER, SIZE]),
    "fm_sightings_name": (TEXT, [POINTER, SIZE]),
    "fm_sightings_confirmed": (INT, [POINTER, SIZE]),
    "fm_sightings_path": (TEXT, [POINTER, SIZE]),
    "fm_sightings_faces": (POINTER, [POINTER, SIZE]),
    # visit.h
    "fm_visit_create": (STATUS, [POINTER, DOUBLE, POINTER, POINTER]),
    "fm_visit_destroy": (None, [POINTER]),
    "fm_visit_add_frame": (STATUS, [POINTER, POINTER]),
    "fm_visit_end": (STATUS, [POINTER]),
    "fm_visit_count": (SIZE, [POINTER]),
    "fm_visit_id": (ctypes.c_uint64, [POINTER, SIZE]),
    "fm_visit_in_view": (INT, [POINTER, SIZE]),
    "fm_visit_outcome": (INT, [POINTER, SIZE]),
    "fm_visit_just_decided": (INT, [POINTER, SIZE]),
    "fm_visit_matches": (POINTER, [POINTER, SIZE]),
    # scores.h
    "fm_roc_create": (STATUS, [POINTER, POINTER, SIZE, POINTER]),
    "fm_roc_destroy": (None, [POINTER]),
    "fm_roc_count": (SIZE, [POINTER]),
    "fm_roc_point": (STATUS, [POINTER, SIZE, POINTER, POINTER, POINTER]),
    "fm_roc_auc": (DOUBLE, [POINTER]),
    "fm_roc_eer": (DOUBLE, [POINTER]),
    "fm_roc_true_accept_rate": (DOUBLE, [POINTER, DOUBLE]),
    "fm_roc_balanced_accuracy": (DOUBLE, [POINTER, DOUBLE]),
    "fm_cmc": (STATUS, [POINTER, POINTER, SIZE, SIZE, POINTER, SIZE]),
}


@functools.cache
def library() -> ctypes.CDLL:
    """The file that FACEMETRIC_LIBRARY names, or else the wheel's own, or else the system's."""
    bundled = Path(__file__).with_name("libfacemetric.so")
    default = str(bundled) if bundled.exists() else "libfacemetric.so.1"
    try:
        return ctypes.CDLL(os.environ.get("FACEMETRIC_LIBRARY") or default)
    except OSError as error:
        raise ImportError(
            f"cannot load the facemetric library ({error}); install it with OpenBLAS, libpng and "
            "libjpeg, or set FACEMETRIC_LIBRARY to the path of libfacemetric.so"
        ) from error


@functools.cache
def function(name: str) -> Any:
    """A function of the library. Calling it releases the interpreter's lock."""
    native = library()[name]
    native.restype, native.argtypes = SIGNATURES[name]
    return native
