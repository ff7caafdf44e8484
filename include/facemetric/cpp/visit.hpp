/**
 * @file
 * The visitors before a camera. Include facemetric.hpp.
 */
#ifndef FACEMETRIC_CPP_VISIT_HPP
#define FACEMETRIC_CPP_VISIT_HPP

#include <facemetric/cpp/gallery.hpp>

namespace facemetric
{

/** A copy of what a visit knows of somebody. */
struct Visitor {
    uint64_t id;
    bool in_view, just_decided;
    fm_visit_outcome_t outcome;
    Matches matches;

    /** Whether to open the door now: they have just been named. */
    [[nodiscard]] bool admitted() const noexcept
    {
        return just_decided && matches.identity.has_value();
    }

    /** Whether they failed the liveness check, or had no name at the deadline. */
    [[nodiscard]] bool refused() const noexcept
    {
        return outcome == FM_VISIT_NOT_LIVE || outcome == FM_VISIT_TIMED_OUT;
    }
};

/** Decides once on each visitor before one camera. It keeps the gallery alive. */
class Visit : public detail::Owner<fm_visit_t>
{
  public:
    using Owner::Owner;

    explicit Visit(const Gallery &gallery, Rate rate = {}, const Options &options = {})
        : Owner(create<fm_visit_t>(fm_visit_create, gallery.get(), rate.value, options.get()))
    {
    }

    /** Lists who is in the frame, and who has just been decided on. */
    [[nodiscard]] std::vector<Visitor> add_frame(const Image &frame)
    {
        check(fm_visit_add_frame(get(), frame.get()));
        return visitors();
    }

    /** Has everybody leave, and lists those who thereby stay unnamed. */
    std::vector<Visitor> end()
    {
        check(fm_visit_end(get()));
        return visitors();
    }

  private:
    [[nodiscard]] std::vector<Visitor> visitors() const
    {
        std::vector<Visitor> listed;
        for (size_t i = 0; i < fm_visit_count(get()); i++)
            listed.push_back({fm_visit_id(get(), i), fm_visit_in_view(get(), i) != 0,
                              fm_visit_just_decided(get(), i) != 0, fm_visit_outcome(get(), i),
                              Matches(fm_visit_matches(get(), i))});
        return listed;
    }
};

} // namespace facemetric

#endif
