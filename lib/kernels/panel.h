/*
 * The products of a gallery's int8 rows with a panel of 64 probes. A probe's codes run from -63 to
 * 63 and are stored with FM_PANEL_OFFSET added. They are then valid as signed and as unsigned
 * bytes, and two products sum within 16 bits, as the various instructions ask.
 */
#ifndef FM_KERNELS_PANEL_H
#define FM_KERNELS_PANEL_H

#include <stddef.h>
#include <stdint.h>

enum { FM_PANEL_PROBES = 64, FM_PANEL_DEPTH = 4, FM_PANEL_LEVELS = 63, FM_PANEL_OFFSET = 64 };

typedef struct {
    uint8_t *codes; /* [length / FM_PANEL_DEPTH][FM_PANEL_PROBES][FM_PANEL_DEPTH] */
    float steps[FM_PANEL_PROBES], squared_norms[FM_PANEL_PROBES], reaches[FM_PANEL_PROBES];
} fm_panel;

/* `excess` is what the offset adds to each product of the row. */
typedef struct {
    float step, squared_norm, reach;
    int32_t excess;
} fm_panel_row;

/* `near` is whether some probe may be within reach. Only then is the rest written. */
typedef struct {
    int32_t products[FM_PANEL_PROBES]; /* the same from every kernel */
    uint8_t is_near[FM_PANEL_PROBES];
    int32_t near;
} fm_panel_result;

/* Takes `count` packed rows, whose `length` is a multiple of FM_PANEL_DEPTH. */
typedef void (*fm_panel_kernel)(const fm_panel *panel, const int8_t *codes,
                                const fm_panel_row *rows, size_t count, size_t length,
                                fm_panel_result *results);

static inline float fm_panel_distance(const fm_panel *panel, size_t probe, fm_panel_row row,
                                      int32_t product)
{
    return panel->squared_norms[probe] + row.squared_norm -
           2 * row.step * panel->steps[probe] * (float)product;
}

/* A distance that has overflowed counts as within reach. */
static inline int fm_panel_is_near(const fm_panel *panel, size_t probe, fm_panel_row row,
                                   int32_t product)
{
    const float reach = panel->reaches[probe] + row.reach;
    const float distance = fm_panel_distance(panel, probe, row, product);
    return !(distance > reach * reach) | (distance > __FLT_MAX__);
}

#define FM_PANEL_KERNEL(name)                                                                      \
    void name(const fm_panel *panel, const int8_t *codes, const fm_panel_row *rows, size_t count,  \
              size_t length, fm_panel_result *results)

FM_PANEL_KERNEL(fm_panel_plain);
FM_PANEL_KERNEL(fm_panel_vector); /* AVX2 or NEON */
FM_PANEL_KERNEL(fm_panel_avx512);
FM_PANEL_KERNEL(fm_panel_dot); /* AVX-512 VNNI, or the dot product of AArch64 */

/* The kernels that this CPU runs, counted from the fastest; NULL after the plain one. */
fm_panel_kernel fm_panel_kernel_at(size_t rank);

#endif
