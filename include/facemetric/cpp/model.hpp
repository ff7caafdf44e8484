/**
 * @file
 * Models, and their decision on a pair. Include facemetric.hpp.
 */
#ifndef FACEMETRIC_CPP_MODEL_HPP
#define FACEMETRIC_CPP_MODEL_HPP

#include <facemetric/cpp/groups.hpp>
#include <facemetric/cpp/image.hpp>

namespace facemetric
{

/** The decision on a pair. Where neither `same` nor `different` is true, it is inconclusive. */
struct Verification {
    bool same = false;
    double distance = 0, threshold = 0, probability = 0;
    bool different = false;
    bool not_live = false; /**< Under `live=true`: that is why it is not accepted. */

    explicit operator bool() const noexcept
    {
        return same;
    }
};

/** Turns faces into templates, and compares those. */
class Model : public detail::Owner<fm_model_t>
{
  public:
    using Owner::Owner;

    [[nodiscard]] static Model builtin()
    {
        return Model(create<fm_model_t>(fm_model_load_builtin));
    }

    [[nodiscard]] static Model load(const Path &path, const Options &options = {})
    {
        return Model(
            create<fm_model_t>(fm_model_load, detail::c_string(path.native()), options.get()));
    }

    /** It replaces only a model. */
    void save(const Path &path) const
    {
        check(fm_model_save(get(), detail::c_string(path.native())));
    }

    void force_save(const Path &path) const
    {
        check(fm_model_force_save(get(), detail::c_string(path.native())));
    }

    [[nodiscard]] size_t template_length() const noexcept
    {
        return fm_model_template_length(get());
    }

    [[nodiscard]] Faces detect(const Image &image, const Options &options = {}) const
    {
        return Faces(create<fm_faces_t>(fm_model_detect, get(), image.get(), options.get()));
    }

    /** A copy of the faces with their quality and liveness. */
    [[nodiscard]] Faces assess(const Image &image, const Faces &faces) const
    {
        return Faces(create<fm_faces_t>(fm_model_assess, get(), image.get(), faces.get()));
    }

    /** A copy with the liveness check of these files, as fm_model_import_liveness(). */
    [[nodiscard]] Model with_liveness(const std::vector<Path> &files,
                                      const Options &options = {}) const
    {
        std::vector<const char *> paths;
        paths.reserve(files.size());
        for (const Path &file : files)
            paths.push_back(detail::c_string(file.native()));
        return Model(create<fm_model_t>(fm_model_import_liveness, get(), paths.data(), paths.size(),
                                        options.get()));
    }

    [[nodiscard]] Template embed(const Image &image) const
    {
        Template made(template_length());
        check(fm_model_embed(get(), image.get(), made.data(), made.size()));
        return made;
    }

    [[nodiscard]] Template embed_face(const Image &image, const Faces &faces, size_t index) const
    {
        Template made(template_length());
        check(
            fm_model_embed_face(get(), image.get(), faces.get(), index, made.data(), made.size()));
        return made;
    }

    [[nodiscard]] Template embed_vector(const std::vector<float> &vector) const
    {
        Template made(template_length());
        check(fm_model_embed_vectors(get(), vector.data(), 1, vector.size(), made.data(),
                                     made.size()));
        return made;
    }

    [[nodiscard]] double compare(const Template &first, const Template &second) const
    {
        double distance = 0;
        check(fm_model_compare(get(), first.data(), second.data(),
                               detail::common_length(first, second), &distance));
        return distance;
    }

    [[nodiscard]] Verification verify_templates(const Template &first, const Template &second,
                                                Rate rate = {}, const Options &options = {}) const
    {
        return read(create<fm_verdict_t>(fm_model_verify_templates, get(), first.data(),
                                         second.data(), detail::common_length(first, second),
                                         rate.value, options.get()));
    }

    /** Under `live=true`, the second picture must show a live face. */
    [[nodiscard]] Verification verify(const Image &first, const Image &second, Rate rate = {},
                                      const Options &options = {}) const
    {
        return read(create<fm_verdict_t>(fm_model_verify_images, get(), first.get(), second.get(),
                                         rate.value, options.get()));
    }

    [[nodiscard]] Groups cluster(const std::vector<Template> &faces,
                                 const std::vector<size_t> &photos = {},
                                 const Options &options = {}) const
    {
        return detail::cluster(fm_model_cluster, get(), faces, template_length(), photos, options);
    }

  private:
    static Verification read(const Handle<fm_verdict_t> &made)
    {
        Verification copy{fm_verdict_same(made.get()) != 0, fm_verdict_distance(made.get()),
                          fm_verdict_threshold(made.get()), fm_verdict_probability(made.get()),
                          fm_verdict_different(made.get()) != 0};
        for (size_t i = 0; const char *word = fm_verdict_basis(made.get(), i); i++)
            copy.not_live |= std::string_view(word) == "liveness";
        return copy;
    }
};

} // namespace facemetric

#endif
