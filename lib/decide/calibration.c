/* Using and storing a calibration. calibration_fit.c makes one. */
#include "decide/calibration.h"

#include <facemetric/model.h>

#include <math.h>
#include <string.h>

/* Lets a rate that was printed and typed in again pass as itself. */
static const double RATE_TOLERANCE = 1 + 1e-3;

bool fm_calibration_is_measured(const fm_calibration *calibration)
{
    return calibration && calibration->knot_count > 0;
}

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
    if (!fm_calibration_is_measured(calibration) || calibration->near_slope == 0)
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
    return fm_calibration_is_measured(calibration) ? round_up(calibration->rates[0]) : NAN;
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

static fm_status_t use_guess(const fm_calibration *guess, double rate, const char *alternative,
                             double *threshold)
{
    if (guess && rate == FM_DEFAULT_RATE) {
        fm_warn("the model is not calibrated, so its threshold is a guess and its false-accept "
                "rate is unknown: many strangers may pass. Calibrate it on people that it was not "
                "trained on or, for a few people, use the built-in model");
        *threshold = guess->midpoint;
        return FM_OK;
    }
    return FM_FAIL(
        FM_ERROR_CALIBRATION,
        "the model is not calibrated, so it can hold no false-accept rate; calibrate it on people "
        "that it was not trained on, or %s",
        alternative);
}

/* Replaces `*rate` by the one to use for a kind of decision. */
static fm_status_t settle_rate(double *rate, double default_rate, double finest,
                               const char *decision)
{
    const bool asked = *rate != FM_DEFAULT_RATE;
    const double wanted = asked ? *rate : default_rate;
    *rate = FM_MAX(wanted, finest);
    if (wanted * RATE_TOLERANCE >= finest)
        return FM_OK;
    if (asked)
        return FM_FAIL(FM_ERROR_CALIBRATION,
                       "a false-accept rate of %g is finer than the calibration supports; the "
                       "finest for %s is %g; ask for that, or calibrate on more people",
                       wanted, decision, round_up(finest));
    fm_warn("the calibration does not support the default false-accept rate of %g for %s, so the "
            "finest that it does is used: %g (up to about %g%% of strangers are accepted); "
            "calibrate on more people",
            default_rate, decision, round_up(finest), 100 * round_up(finest));
    return FM_OK;
}

fm_status_t fm_calibration_pair_threshold(const fm_calibration *calibration, double rate,
                                          double *threshold)
{
    FM_TRY(check_rate(rate));
    if (!fm_calibration_is_measured(calibration))
        return use_guess(calibration, rate, "compare distances yourself", threshold);
    const bool accept_all = rate == 1;
    FM_TRY(settle_rate(&rate, FM_DEFAULT_PAIR_RATE, calibration->rates[0], "a pair"));
    *threshold = accept_all ? INFINITY : fm_calibration_quantile(calibration, rate);
    return FM_OK;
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
        rates.finest_search_rate =
            fm_copula_search_rate(rates.copula, census, rates.finest_pair_rate);
        if (rate > rates.finest_search_rate)
            rates.pair_rate = fm_copula_pair_rate(rates.copula, census, rate);
    }
    if (held) {
        memo->latest = rates;
        memo->busy = false;
    }
    return rates;
}

fm_status_t fm_calibration_search_threshold(const fm_calibration *calibration, double rate,
                                            const fm_census *census, fm_search_memo *memo,
                                            double *threshold)
{
    FM_TRY(check_rate(rate));
    if (rate == 1 || fm_census_people(census) == 0) {
        *threshold = rate == 1 ? INFINITY : 0;
        return FM_OK;
    }
    if (!fm_calibration_is_measured(calibration))
        return use_guess(calibration, rate, "ask for a closed-set search", threshold);
    const fm_search_rates rates = rates_of_search(
        calibration, rate == FM_DEFAULT_RATE ? FM_DEFAULT_SEARCH_RATE : rate, census, memo);
    FM_TRY(settle_rate(&rate, FM_DEFAULT_SEARCH_RATE, rates.finest_search_rate,
                       "a search of this gallery"));
    *threshold = fm_calibration_quantile(calibration, rates.pair_rate);
    return FM_OK;
}

double fm_calibration_scale(const fm_calibration *calibration, double threshold, double factor)
{
    const float *rates = calibration->rates, *thresholds = calibration->thresholds;
    size_t above = 0;
    while (above + 1 < calibration->knot_count && thresholds[above] < threshold)
        above++;
    if (above == 0 || thresholds[above] < threshold)
        return threshold;
    const double share =
        (threshold - thresholds[above - 1]) / (thresholds[above] - thresholds[above - 1]);
    return fm_calibration_quantile(calibration,
                                   factor * rates[above - 1] *
                                       pow((double)rates[above] / rates[above - 1], share));
}

double fm_calibration_strict_threshold(const fm_calibration *calibration, double rate,
                                       const fm_census *census)
{
    return fm_calibration_quantile(calibration,
                                   fm_copula_pair_rate(calibration->copula, census, rate));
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
    if (count == 0)
        return calibration->midpoint >= 0;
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
    const bool sound = !reader->failed && is_sound(&read);
    const fm_calibration *calibration = sound ? fm_arena_copy(arena, &read, 1, sizeof read) : NULL;
    fm_read_check(reader, calibration);
    return calibration;
}
