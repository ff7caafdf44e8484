/**
 * @file
 * Faces in groups, by person. Include facemetric.hpp.
 */
#ifndef FACEMETRIC_CPP_GROUPS_HPP
#define FACEMETRIC_CPP_GROUPS_HPP

#include <facemetric/cpp/options.hpp>

namespace facemetric
{

/** Faces in groups, which are numbered from 1. */
class Groups : public detail::Owner<fm_groups_t>
{
  public:
    using Owner::Owner;

    [[nodiscard]] size_t count() const noexcept
    {
        return fm_groups_count(get());
    }

    /** 0 for a face in no group. */
    [[nodiscard]] size_t of(size_t face) const noexcept
    {
        return fm_groups_of(get(), face);
    }

    [[nodiscard]] std::optional<std::string> label(size_t group) const
    {
        return detail::optional_string(fm_groups_label(get(), group));
    }
};

namespace detail
{

template <typename Function, typename Object>
Groups cluster(Function function, const Object *object, const std::vector<Template> &faces,
               size_t length, const std::vector<size_t> &photos, const Options &options)
{
    if (!photos.empty() && photos.size() != faces.size())
        throw Error(FM_ERROR_ARGUMENT, "give a photo's number for each face, or for none");
    return Groups(create<fm_groups_t>(function, object, in_rows(faces).data(), faces.size(),
                                      faces.empty() ? length : faces.front().size(),
                                      photos.empty() ? nullptr : photos.data(), options.get(),
                                      nullptr, nullptr));
}

} // namespace detail

} // namespace facemetric

#endif
