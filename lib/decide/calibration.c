/* Using and storing a calibration. calibration_fit.c makes one. */
#include "decide/calibration.h"

#include <facemetric/model.h>

#include <math.h>
#include <string.h>

/* Lets a rate that was printed and typed in again pass as itself. */
static const double RATE_TOLERANCE = 1 + 1e-3;

/* The finest rate rests on one pair of strangers, and is uncertain by this factor anyway. */
static const double FINEST_UNCERTAINTY = 2;

bool fm_calibrations_equal(const fm_calibration *first, const fm_calibration *second)
{
    if (!first || !second)
        return first == second;
    bool equal = first->midpoint == second->midpoint && first->knot_count == second->knot_count;
    for (size_t i = 0; equal && i < first->knot_count; i++)
        equal =
            first->thresholds[i] == second->thresholds[i] && first->rates[i] == second->rates[i];
    return equal;
}

double fm_calibration_probability(const fm_calibration *calibration, double distance)
{
    if (!calibration || calibration->near_slope == 0)
        return NAN;
    const double margin = calibration->midpoint - distance;
    const double slope = margin > 0 ? calibration->near_slope : calibration->far_slope;
    return 1 / (1 + exp(-slope * margin));
}

/* To two significant digits. */
static double round_up(double rate)
{
    const double unit = pow(10, floor(log10(rate)) - 1);
    return FM_MIN(ceil(rate / unit / RATE_TOLERANCE) * unit, 1);
}

double fm_calibration_finest_rate(const fm_calibration *calibration)
{
    return calibration ? round_up(calibration->rates[0]) : NAN;
}

/* Between two knots, the log of the rate is taken to be linear in the threshold. */
double fm_calibration_quantile(const fm_calibration *calibration, double rate)
{
    const float *rates = calibration->rates, *thresholds = calibration->thresholds;
    if (rate <= rates[0])
        return thresholds[0];
    size_t above = calibration->knot_count - 1;
    for (size_t below = 0; above - below > 1;) {
        const size_t middle = (below + above) / 2;
        *(rates[middle] < rate ? &below : &above) = middle;
    }
    const double floor_rate = rates[above - 1];
    const double share = log(rate / floor_rate) / log(rates[above] / floor_rate);
    return thresholds[above - 1] + share * (thresholds[above] - thresholds[above - 1]);
}

double fm_calibration_rate(const fm_calibration *calibration, double threshold)
{
    size_t knot = 0;
    while (knot + 1 < calibration->knot_count && calibration->thresholds[knot] < threshold)
        knot++;
    return calibration->rates[knot];
}

static fm_status_t check_rate(double rate)
{
    if (rate != FM_DEFAULT_RATE && !(rate > 0 && rate <= 1))
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "a false-accept rate of %g is out of range; give a fraction above 0 and up "
                       "to 1, such as 0.01 for 1%%",
                       rate);
    return FM_OK;
}

static fm_status_t fail_uncalibrated(const char *alternative)
{
    return FM_FAIL(FM_ERROR_CALIBRATION,
                   "the model is not calibrated, so it can hold no false-accept rate; calibrate it "
                   "on people that it was not trained on, or %s",
                   alternative);
}

bool fm_rate_is_supported(double rate, double finest)
{
    return FINEST_UNCERTAINTY * RATE_TOLERANCE * rate >= finest;
}

static fm_status_t check_support(double rate, double finest, const char *decision)
{
    if (!fm_rate_is_supported(rate, finest))
        return FM_FAIL(FM_ERROR_CALIBRATION,
                       "a false-accept rate of %g is finer than the calibration supports; the "
                       "finest for %s is %g (%g%% of strangers). Calibrate on more people or on a "
                       "reference set, restore the model's original calibration, or ask for that "
                       "rate",
                       rate, decision, round_up(finest), 100 * round_up(finest));
    if (rate * RATE_TOLERANCE < finest)
        fm_warn("a false-accept rate of %g is at the limit of the calibration, whose finest for %s "
                "is %g; calibrate on more people",
                rate, decision, round_up(finest));
    return FM_OK;
}

fm_status_t fm_calibration_check_pair(const fm_calibration *calibration, double *rate)
{
    FM_TRY(check_rate(*rate));
    if (!calibration)
        return fail_uncalibrated("compare distances yourself");
    if (*rate == FM_DEFAULT_RATE)
        *rate = FM_DEFAULT_PAIR_RATE;
    return check_support(*rate, calibration->rates[0], "a pair");
}

double fm_calibration_finest_search_rate(const fm_calibration *calibration, const fm_census *census)
{
    return calibration ? fm_copula_search_rate(calibration->copula, census, calibration->rates[0])
                       : INFINITY;
}

static bool ask_the_same(const fm_search_rates *first, const fm_search_rates *second)
{
    return memcmp(&first->census, &second->census, sizeof first->census) == 0 &&
           first->copula.across_people == second->copula.across_people &&
           first->copula.within_person == second->copula.within_person &&
           first->finest_pair_rate == second->finest_pair_rate &&
           first->search_rate == second->search_rate;
}

static fm_search_rates rates_of_search(const fm_calibration *calibration, double rate,
                                       const fm_census *census, fm_search_memo *memo)
{
    fm_search_rates rates = {*census, calibration->copula, calibration->rates[0], rate};
    const bool held = !atomic_exchange(&memo->busy, true);
    if (held && ask_the_same(&memo->latest, &rates)) {
        rates = memo->latest;
    } else {
        rates.finest_search_rate = fm_calibration_finest_search_rate(calibration, census);
        rates.pair_rate = fm_copula_pair_rate(rates.copula, census, rate);
    }
    if (held) {
        memo->latest = rates;
        memo->busy = false;
    }
    return rates;
}

fm_status_t fm_calibration_check_search(const fm_calibration *calibration, double *rate,
                                        const fm_census *census, fm_search_memo *memo)
{
    FM_TRY(check_rate(*rate));
    if (*rate == FM_DEFAULT_RATE)
        *rate = FM_DEFAULT_SEARCH_RATE;
    if (*rate == 1 || fm_census_people(census) == 0)
        return FM_OK;
    if (!calibration)
        return fail_uncalibrated("ask for a closed-set search");
    return check_support(*rate,
                         rates_of_search(calibration, *rate, census, memo).finest_search_rate,
                         "a search of this gallery");
}

double fm_calibration_pair_rate(const fm_calibration *calibration, double search_rate,
                                const fm_census *census, fm_search_memo *memo)
{
    return rates_of_search(calibration, search_rate, census, memo).pair_rate;
}

void fm_calibration_write(const fm_calibration *calibration, fm_writer *writer)
{
    fm_write_floats(writer, &calibration->midpoint, 1);
    fm_write_floats(writer, &calibration->near_slope, 1);
    fm_write_floats(writer, &calibration->far_slope, 1);
    fm_write_floats(writer, &calibration->copula.across_people, 1);
    fm_write_floats(writer, &calibration->copula.within_person, 1);
    fm_write_u32(writer, (uint32_t)calibration->knot_count);
    fm_write_floats(writer, calibration->thresholds, calibration->knot_count);
    fm_write_floats(writer, calibration->rates, calibration->knot_count);
}

static bool is_sound(const fm_calibration *calibration)
{
    const float *rates = calibration->rates, *thresholds = calibration->thresholds;
    const size_t count = calibration->knot_count;
    const fm_copula copula = calibration->copula;
    const float near = calibration->near_slope, far = calibration->far_slope;
    bool sound = ((near > 0 && far > 0) || (near == 0 && far == 0)) && copula.across_people >= 0 &&
                 copula.across_people <= copula.within_person &&
                 copula.within_person <= FM_MAX_CORRELATION && thresholds[0] >= 0 && rates[0] > 0 &&
                 rates[count - 1] == 1;
    for (size_t i = 1; sound && i < count; i++)
        sound = rates[i] > rates[i - 1] && thresholds[i] > thresholds[i - 1];
    return sound;
}

const fm_calibration *fm_calibration_read(fm_reader *reader, fm_arena *arena)
{
    fm_calibration read = {0};
    fm_read_floats(reader, &read.midpoint, 1);
    fm_read_floats(reader, &read.near_slope, 1);
    fm_read_floats(reader, &read.far_slope, 1);
    fm_read_floats(reader, &read.copula.across_people, 1);
    fm_read_floats(reader, &read.copula.within_person, 1);
    read.knot_count = fm_read_count(reader, 2 * sizeof(float));
    read.thresholds = fm_read_float_array(reader, arena, read.knot_count);
    read.rates = fm_read_float_array(reader, arena, read.knot_count);
    if (read.knot_count == 0)
        return NULL;
    const bool sound = !reader->failed && is_sound(&read);
    const fm_calibration *calibration = sound ? fm_arena_copy(arena, &read, 1, sizeof read) : NULL;
    fm_read_check(reader, calibration);
    return calibration;
}
