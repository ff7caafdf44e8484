/**
 * @file
 * Enrolled people, searches and transactions. Include facemetric.hpp.
 */
#ifndef FACEMETRIC_CPP_GALLERY_HPP
#define FACEMETRIC_CPP_GALLERY_HPP

#include <facemetric/cpp/model.hpp>

namespace facemetric
{

/** One of the nearest people. */
struct Candidate {
    std::string label, source;
    double distance = 0, probability = 0;
};

/** A copy of the result of a search. */
struct Matches {
    std::optional<std::string> identity; /**< Only this is a decision. Empty for a stranger. */
    std::optional<std::string> metadata; /**< Of the person who is named. */
    double threshold;
    std::vector<Candidate> candidates; /**< Nearest first. */

    explicit Matches(const fm_matches_t *matches)
        : identity(detail::optional_string(fm_matches_identity(matches))),
          metadata(detail::optional_string(fm_matches_metadata(matches))),
          threshold(fm_matches_threshold(matches))
    {
        for (size_t rank = 0; rank < fm_matches_count(matches); rank++)
            candidates.push_back({fm_matches_label(matches, rank), fm_matches_source(matches, rank),
                                  fm_matches_distance(matches, rank),
                                  fm_matches_probability(matches, rank)});
    }

    /** Whether somebody is named. */
    explicit operator bool() const noexcept
    {
        return identity.has_value();
    }
};

/** Enrolled people. */
class Gallery : public detail::Owner<fm_gallery_t>
{
  public:
    using Owner::Owner;

    explicit Gallery(const Model &model, const Options &options = {})
        : Owner(create<fm_gallery_t>(fm_gallery_create, model.get(), options.get()))
    {
    }

    [[nodiscard]] static Gallery load(const Path &path, const Options &options = {})
    {
        return Gallery(
            create<fm_gallery_t>(fm_gallery_load, detail::c_string(path.native()), options.get()));
    }

    /** For update. A database stores each change at once, but a file only at save(). */
    [[nodiscard]] static Gallery open(const Path &path, const Options &options = {})
    {
        return Gallery(create<fm_gallery_t>(fm_gallery_open, detail::c_string(path.native()),
                                            nullptr, options.get()));
    }

    /** The same, and makes the gallery where there is none. */
    [[nodiscard]] static Gallery open(const Path &path, const Model &model,
                                      const Options &options = {})
    {
        return Gallery(create<fm_gallery_t>(fm_gallery_open, detail::c_string(path.native()),
                                            model.get(), options.get()));
    }

    /** It replaces only the gallery's own file, or its latest copy. */
    void save(const Path &path)
    {
        check(fm_gallery_save(get(), detail::c_string(path.native())));
    }

    void force_save(const Path &path)
    {
        check(fm_gallery_force_save(get(), detail::c_string(path.native())));
    }

    [[nodiscard]] Model model() const
    {
        return Model(create<fm_model_t>(fm_gallery_model, get()));
    }

    /** Takes a copy of its model that is recalibrated, or has a liveness check. */
    void set_model(const Model &model)
    {
        check(fm_gallery_set_model(get(), model.get()));
    }

    [[nodiscard]] size_t person_count() const noexcept
    {
        return fm_gallery_person_count(get());
    }

    /** Each person's, in order. */
    [[nodiscard]] std::vector<std::string> labels() const
    {
        const auto roster = create<fm_roster_t>(fm_gallery_list, get(), nullptr);
        std::vector<std::string> found;
        for (size_t i = 0; i < fm_roster_count(roster.get()); i++)
            if (found.empty() || found.back() != fm_roster_label(roster.get(), i))
                found.emplace_back(fm_roster_label(roster.get(), i));
        return found;
    }

    void enroll(const Image &image, const Text &label, const Text &source = {})
    {
        check(fm_gallery_enroll(get(), image.get(), label.get(), source.get()));
    }

    /** Without the checks of enroll(). */
    void enroll_template(const Template &face, const Text &label, const Text &source = {})
    {
        check(
            fm_gallery_enroll_template(get(), face.data(), face.size(), label.get(), source.get()));
    }

    void set_metadata(const Text &label, const Text &metadata)
    {
        check(fm_gallery_set_metadata(get(), label.get(), metadata.get()));
    }

    void ensure_metadata(const Text &label, const Text &metadata)
    {
        check(fm_gallery_ensure_metadata(get(), label.get(), metadata.get()));
    }

    void remove(const Text &label)
    {
        check(fm_gallery_remove(get(), label.get()));
    }

    [[nodiscard]] Matches match(const Image &image, Rate rate = {}, size_t top = 1,
                                const Options &options = {}) const
    {
        const auto made = create<fm_matches_t>(fm_gallery_match, get(), image.get(), top,
                                               rate.value, options.get());
        return Matches(made.get());
    }

    [[nodiscard]] Matches match_template(const Template &face, Rate rate = {}, size_t top = 1,
                                         const Options &options = {}) const
    {
        return std::move(match_templates({face}, rate, top, options).front());
    }

    [[nodiscard]] std::vector<Matches> match_templates(const std::vector<Template> &faces,
                                                       Rate rate = {}, size_t top = 1,
                                                       const Options &options = {}) const
    {
        return match_many(fm_gallery_match_templates, faces, rate, top, options);
    }

    /** For the faces of one photo, of which no two get one name. */
    [[nodiscard]] std::vector<Matches> match_faces(const std::vector<Template> &faces,
                                                   Rate rate = {}, size_t top = 1,
                                                   const Options &options = {}) const
    {
        return match_many(fm_gallery_match_faces, faces, rate, top, options);
    }

    [[nodiscard]] Groups cluster(const std::vector<Template> &faces,
                                 const std::vector<size_t> &photos = {},
                                 const Options &options = {}) const
    {
        return detail::cluster(fm_gallery_cluster, get(), faces, model().template_length(), photos,
                               options);
    }

  private:
    [[nodiscard]] std::vector<Matches> match_many(decltype(&fm_gallery_match_faces) search,
                                                  const std::vector<Template> &faces, Rate rate,
                                                  size_t top, const Options &options) const
    {
        if (faces.empty())
            return {};
        const std::vector<float> rows = detail::in_rows(faces);
        std::vector<fm_matches_t *> made(faces.size());
        std::vector<Handle<fm_matches_t>> owners(faces.size());
        const fm_status_t status = search(get(), rows.data(), faces.size(), faces.front().size(),
                                          top, rate.value, options.get(), made.data());
        for (size_t i = 0; i < made.size(); i++)
            owners[i].reset(made[i]);
        check(status);
        return std::vector<Matches>(made.begin(), made.end());
    }
};

/**
 * Changes to a gallery that count only if commit() is reached. The gallery must outlive it.
 *
 *     facemetric::Transaction change(gallery);
 *     gallery.enroll(photo, "Ada");
 *     gallery.ensure_metadata("Ada", "1815");
 *     change.commit();
 */
class [[nodiscard]] Transaction
{
  public:
    explicit Transaction(Gallery &gallery) : gallery_(gallery.get())
    {
        const fm_status_t status = fm_gallery_begin(gallery_);
        if (status != FM_OK)
            check(status);
    }

    Transaction(const Transaction &) = delete;
    Transaction &operator=(const Transaction &) = delete;

    ~Transaction()
    {
        if (gallery_)
            fm_gallery_rollback(gallery_);
    }

    void commit()
    {
        if (!gallery_)
            throw Error(FM_ERROR_ARGUMENT, "the transaction has ended already");
        check(fm_gallery_commit(std::exchange(gallery_, nullptr)));
    }

  private:
    fm_gallery_t *gallery_;
};

} // namespace facemetric

#endif
