#include "kernels/panel.h"

FM_PANEL_KERNEL(fm_panel_plain)
{
    for (size_t row = 0; row < count; row++, codes += length) {
        fm_panel_result *result = &results[row];
        result->near = 0;
        for (size_t probe = 0; probe < FM_PANEL_PROBES; probe++) {
            const uint8_t *next = panel->codes + probe * FM_PANEL_DEPTH;
            int32_t sum = -rows[row].excess;
            for (size_t i = 0; i < length; i += FM_PANEL_DEPTH)
                for (size_t k = 0; k < FM_PANEL_DEPTH; k++)
                    sum += codes[i + k] * next[i * FM_PANEL_PROBES + k];
            result->products[probe] = sum;
            result->is_near[probe] = (uint8_t)fm_panel_is_near(panel, probe, rows[row], sum);
            result->near |= result->is_near[probe];
        }
    }
}
