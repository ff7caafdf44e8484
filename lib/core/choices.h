/*
 * The choices of the options. Each list gives both the enum that code reads and the names that
 * keys.def accepts, so the two cannot drift apart. Files store the names.
 */
#ifndef FM_CORE_CHOICES_H
#define FM_CORE_CHOICES_H

#define FM_CHOICE_CONSTANT(constant, name) constant,
#define FM_CHOICE_NAME(constant, name) "|" name

/* "a|b|c" */
#define FM_CHOICE_NAMES(list) (&(list(FM_CHOICE_NAME))[1])

/* clang-format off */
#define FM_INPUT_CHOICES(X) \
    X(FM_INPUT_CROP, "crop") \
    X(FM_INPUT_PHOTO, "photo") \
    X(FM_INPUT_VECTOR, "vector")
typedef enum { FM_INPUT_CHOICES(FM_CHOICE_CONSTANT) } fm_input_choice;

#define FM_WEIGHTS_CHOICES(X) \
    X(FM_WEIGHTS_FLOAT32, "float32") \
    X(FM_WEIGHTS_INT8, "int8")
typedef enum { FM_WEIGHTS_CHOICES(FM_CHOICE_CONSTANT) } fm_weights_choice;

#define FM_ALIGN_CHOICES(X) \
    X(FM_ALIGN_NONE, "none") \
    X(FM_ALIGN_SIMILARITY, "similarity")
typedef enum { FM_ALIGN_CHOICES(FM_CHOICE_CONSTANT) } fm_align_choice;

#define FM_LANDMARKS_CHOICES(X) \
    X(FM_LANDMARKS_MEAN, "mean") \
    X(FM_LANDMARKS_LOCATE, "locate") \
    X(FM_LANDMARKS_RELOCATE, "relocate")
typedef enum { FM_LANDMARKS_CHOICES(FM_CHOICE_CONSTANT) } fm_landmarks_choice;

#define FM_CHOOSE_CHOICES(X) \
    X(FM_CHOOSE_LARGEST, "largest") \
    X(FM_CHOOSE_CENTRAL, "central")
typedef enum { FM_CHOOSE_CHOICES(FM_CHOICE_CONSTANT) } fm_choose_choice;

#define FM_ANGLES_CHOICES(X) \
    X(FM_ANGLES_AUTO, "auto") \
    X(FM_ANGLES_UPRIGHT, "upright") \
    X(FM_ANGLES_ALL, "all")
typedef enum { FM_ANGLES_CHOICES(FM_CHOICE_CONSTANT) } fm_angles_choice;

#define FM_ILLUMINATION_CHOICES(X) \
    X(FM_ILLUMINATION_NONE, "none") \
    X(FM_ILLUMINATION_TAN_TRIGGS, "tan-triggs")
typedef enum { FM_ILLUMINATION_CHOICES(FM_CHOICE_CONSTANT) } fm_illumination_choice;

#define FM_FAMILY_CHOICES(X) \
    X(FM_FAMILY_AUTO, "auto") \
    X(FM_FAMILY_SFACE, "sface") \
    X(FM_FAMILY_ARCFACE, "arcface") \
    X(FM_FAMILY_DLIB, "dlib")
typedef enum { FM_FAMILY_CHOICES(FM_CHOICE_CONSTANT) } fm_family_choice;

#define FM_CHANNELS_CHOICES(X) \
    X(FM_CHANNELS_RGB, "rgb") \
    X(FM_CHANNELS_BGR, "bgr")
typedef enum { FM_CHANNELS_CHOICES(FM_CHOICE_CONSTANT) } fm_channels_choice;

#define FM_BORDER_CHOICES(X) \
    X(FM_BORDER_BLACK, "black") \
    X(FM_BORDER_EDGE, "edge")
typedef enum { FM_BORDER_CHOICES(FM_CHOICE_CONSTANT) } fm_border_choice;

#define FM_BASELINE_CHOICES(X) \
    X(FM_BASELINE_AUTO, "auto") \
    X(FM_BASELINE_KEEP_BETTER, "keep-better") \
    X(FM_BASELINE_OFF, "off")
typedef enum { FM_BASELINE_CHOICES(FM_CHOICE_CONSTANT) } fm_baseline_choice;

#define FM_REDUCE_CHOICES(X) \
    X(FM_REDUCE_NONE, "none") \
    X(FM_REDUCE_PCA, "pca") \
    X(FM_REDUCE_LDA, "lda")
typedef enum { FM_REDUCE_CHOICES(FM_CHOICE_CONSTANT) } fm_reduce_choice;

#define FM_METRIC_CHOICES(X) \
    X(FM_METRIC_NONE, "none") \
    X(FM_METRIC_RBM, "rbm") \
    X(FM_METRIC_ISA, "isa") \
    X(FM_METRIC_LINEAR, "linear")
typedef enum { FM_METRIC_CHOICES(FM_CHOICE_CONSTANT) } fm_metric_choice;

#define FM_DISTANCE_CHOICES(X) \
    X(FM_DISTANCE_EUCLIDEAN, "euclidean") \
    X(FM_DISTANCE_CHI_SQUARE, "chi-square")
typedef enum { FM_DISTANCE_CHOICES(FM_CHOICE_CONSTANT) } fm_distance_choice;

#define FM_OUTPUT_CHOICES(X) \
    X(FM_OUTPUT_POSTERIOR, "posterior") \
    X(FM_OUTPUT_LINEAR, "linear") \
    X(FM_OUTPUT_BINARY, "binary")
typedef enum { FM_OUTPUT_CHOICES(FM_CHOICE_CONSTANT) } fm_output_choice;

#define FM_JOIN_CHOICES(X) \
    X(FM_JOIN_BLOCK, "block") \
    X(FM_JOIN_ROW, "row") \
    X(FM_JOIN_NEIGHBOURS, "neighbours") \
    X(FM_JOIN_COMPONENT, "component") \
    X(FM_JOIN_SET, "set") \
    X(FM_JOIN_ALL, "all")
typedef enum { FM_JOIN_CHOICES(FM_CHOICE_CONSTANT) } fm_join_choice;

#define FM_START_CHOICES(X) \
    X(FM_START_LINEAR, "linear") \
    X(FM_START_RANDOM, "random")
typedef enum { FM_START_CHOICES(FM_CHOICE_CONSTANT) } fm_start_choice;

#define FM_LOSS_CHOICES(X) \
    X(FM_LOSS_LOGISTIC, "logistic") \
    X(FM_LOSS_SOFTMAX, "softmax")
typedef enum { FM_LOSS_CHOICES(FM_CHOICE_CONSTANT) } fm_loss_choice;

#define FM_OPTIMIZER_CHOICES(X) \
    X(FM_OPTIMIZER_MINIBATCH, "minibatch") \
    X(FM_OPTIMIZER_ARMIJO, "armijo")
typedef enum { FM_OPTIMIZER_CHOICES(FM_CHOICE_CONSTANT) } fm_optimizer_choice;

#define FM_SEARCH_CHOICES(X) \
    X(FM_SEARCH_EXACT, "exact") \
    X(FM_SEARCH_BINARY, "binary")
typedef enum { FM_SEARCH_CHOICES(FM_CHOICE_CONSTANT) } fm_search_choice;

#define FM_RULE_CHOICES(X) \
    X(FM_RULE_ADAPTIVE, "adaptive") \
    X(FM_RULE_FIXED, "fixed")
typedef enum { FM_RULE_CHOICES(FM_CHOICE_CONSTANT) } fm_rule_choice;

#define FM_CHECKS_CHOICES(X) \
    X(FM_CHECKS_WARN, "warn") \
    X(FM_CHECKS_REFUSE, "refuse") \
    X(FM_CHECKS_OFF, "off")
typedef enum { FM_CHECKS_CHOICES(FM_CHOICE_CONSTANT) } fm_checks_choice;
/* clang-format on */

#endif
