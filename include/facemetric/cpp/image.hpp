/**
 * @file
 * Pictures, and the faces in them. Include facemetric.hpp.
 */
#ifndef FACEMETRIC_CPP_IMAGE_HPP
#define FACEMETRIC_CPP_IMAGE_HPP

#include <facemetric/cpp/options.hpp>

#include <cmath>

namespace facemetric
{

/** A picture. */
class Image : public detail::Owner<fm_image_t>
{
  public:
    using Owner::Owner;

    /** Copies raw pixels, as fm_image_create(). */
    Image(const void *pixels, size_t size, size_t width, size_t height, ptrdiff_t stride,
          fm_pixel_format_t format, const Options &options = {})
        : Owner(create<fm_image_t>(fm_image_create, pixels, size, width, height, stride, format,
                                   options.get()))
    {
    }

    [[nodiscard]] static Image load(const Path &path, const Options &options = {})
    {
        return Image(
            create<fm_image_t>(fm_image_load, detail::c_string(path.native()), options.get()));
    }

    [[nodiscard]] static Image load_memory(const void *bytes, size_t size,
                                           const Options &options = {})
    {
        return Image(create<fm_image_t>(fm_image_load_memory, bytes, size, options.get()));
    }

    [[nodiscard]] size_t width() const noexcept
    {
        return fm_image_width(get());
    }

    [[nodiscard]] size_t height() const noexcept
    {
        return fm_image_height(get());
    }

    void set_box(float x, float y, float width, float height)
    {
        check(fm_image_set_box(get(), x, y, width, height));
    }
};

/** The faces of a picture, most prominent first. */
class Faces : public detail::Owner<fm_faces_t>
{
  public:
    using Owner::Owner;

    [[nodiscard]] size_t count() const noexcept
    {
        return fm_faces_count(get());
    }

    /** x, y, width and height. */
    [[nodiscard]] std::array<float, 4> box(size_t index) const
    {
        std::array<float, 4> values{};
        check(fm_faces_box(get(), index, values.data(), values.size()));
        return values;
    }

    /** From 0 to 1. Empty for a face that was not judged; see Model::assess(). */
    [[nodiscard]] std::optional<double> liveness(size_t index) const noexcept
    {
        const double score = fm_faces_liveness_score(get(), index);
        return std::isnan(score) ? std::nullopt : std::optional<double>(score);
    }

    /** True only for a face that was judged to be live. */
    [[nodiscard]] bool live(size_t index) const noexcept
    {
        return fm_faces_live(get(), index) != 0;
    }
};

} // namespace facemetric

#endif
