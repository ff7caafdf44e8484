/**
 * @file
 * facemetric for C++17: handles that free themselves, and failures as exceptions.
 *
 * Each member is the C call of its name, whose header gives the contract and the rule for threads.
 * Later releases may add members to the structs.
 * A class can be moved but not copied, and its get() serves the rest of the C API:
 *
 *     auto gallery = facemetric::Gallery::load("people.fmg");
 *     auto visit = facemetric::create<fm_visit_t>(fm_visit_create, gallery.get(), 0.01, nullptr);
 *     facemetric::check(fm_visit_add_frame(visit.get(), frame.get()));
 */
#ifndef FACEMETRIC_FACEMETRIC_HPP
#define FACEMETRIC_FACEMETRIC_HPP

#if __cplusplus < 201703L
#error "facemetric.hpp needs C++17; facemetric.h serves any C++"
#endif

#include <facemetric/facemetric.h>

#include <array>
#include <charconv>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace facemetric
{

/** A failed call. what() is the sentence of fm_last_error(). */
class FM_API Error : public std::runtime_error
{
  public:
    Error(fm_status_t status, const char *message) : std::runtime_error(message), status_(status)
    {
    }

    [[nodiscard]] fm_status_t status() const noexcept
    {
        return status_;
    }

  private:
    fm_status_t status_;
};

/**
 * Hears each warning, on the thread of the call. If it throws, the call has taken effect all the
 * same; to refuse poor photos, set `enroll.checks=refuse`. A gallery file that is destroyed with
 * unsaved changes warns too, so what a handler captures must outlive the galleries.
 */
using WarningHandler = std::function<void(const std::string &warning)>;

namespace detail
{

struct Listener {
    std::mutex mutex;
    std::set<std::string> printed;
    WarningHandler handler = [this](const std::string &warning) {
        constexpr size_t most_remembered = 100;
        const std::lock_guard<std::mutex> lock(mutex);
        if (printed.size() > most_remembered)
            printed.clear();
        if (printed.insert(warning).second)
            std::fprintf(stderr, "facemetric: warning: %s\n", warning.c_str());
    };
};

/** Visible, so that a program and its shared libraries have one. */
FM_API inline Listener &listener()
{
    static Listener &only = *new Listener; // It outlives static handles, which may warn.
    return only;
}

inline void warn(const std::string &warning)
{
    std::unique_lock<std::mutex> lock(listener().mutex);
    const WarningHandler handler = listener().handler;
    lock.unlock();
    if (handler)
        handler(warning);
}

/** They are copied first, since the handler may call the library. */
inline void pass_on_warnings(bool and_failure = false)
{
    std::vector<std::string> warnings;
    while (const char *warning = fm_last_warning(warnings.size()))
        warnings.emplace_back(warning);
    if (and_failure)
        warnings.emplace_back(fm_last_error());
    for (const std::string &warning : warnings)
        warn(warning);
}

/** Called before a handle is destroyed. */
inline void take_leave(const void *) noexcept
{
}

/** Where an exception is under way, that tells of the loss. */
inline void take_leave(const fm_gallery_t *gallery) noexcept
{
    try {
        if (std::uncaught_exceptions() == 0 && fm_gallery_unsaved(gallery))
            warn("a gallery file was closed without its changes; call save() first");
    } catch (...) { // A destructor cannot pass on what the handler throws.
    }
}

template <typename Object> struct Destroy;

#define FM_DESTROY(name)                                                                           \
    template <> struct Destroy<fm_##name##_t> {                                                    \
        void operator()(fm_##name##_t *object) const noexcept                                      \
        {                                                                                          \
            take_leave(object);                                                                    \
            fm_##name##_destroy(object);                                                           \
        }                                                                                          \
    };
FM_DESTROY(extractor)
FM_DESTROY(faces)
FM_DESTROY(gallery)
FM_DESTROY(groups)
FM_DESTROY(image)
FM_DESTROY(matches)
FM_DESTROY(model)
FM_DESTROY(options)
FM_DESTROY(pictures)
FM_DESTROY(results)
FM_DESTROY(roc)
FM_DESTROY(roster)
FM_DESTROY(trainer)
FM_DESTROY(verdict)
FM_DESTROY(visit)
#undef FM_DESTROY

/** C would cut the string at a NUL, and so take it for another. */
inline const char *c_string(const std::string &text)
{
    if (text.find('\0') != std::string::npos)
        throw Error(FM_ERROR_ARGUMENT, "a string contains a NUL character; remove it");
    return text.c_str();
}

inline size_t common_length(const std::vector<float> &first, const std::vector<float> &second)
{
    if (first.size() != second.size())
        throw Error(FM_ERROR_ARGUMENT, "two templates differ in length");
    return first.size();
}

inline std::vector<float> in_rows(const std::vector<std::vector<float>> &templates)
{
    std::vector<float> rows;
    for (const std::vector<float> &each : templates) {
        common_length(each, templates.front());
        rows.insert(rows.end(), each.begin(), each.end());
    }
    return rows;
}

inline std::optional<std::string> optional_string(const char *text)
{
    return text ? std::optional<std::string>(text) : std::nullopt;
}

} // namespace detail

/**
 * Replaces the handler, and gives the old one. Null drops the warnings. The first prints them to
 * stderr, without repeats.
 */
inline WarningHandler set_warning_handler(WarningHandler handler)
{
    const std::lock_guard<std::mutex> lock(detail::listener().mutex);
    return std::exchange(detail::listener().handler, std::move(handler));
}

/** Takes the status of this thread's latest call: passes on its warnings, and throws its failure.
 */
inline void check(fm_status_t status)
{
    if (status == FM_OK)
        return detail::pass_on_warnings();
    const std::string message = fm_last_error();
    try {
        detail::pass_on_warnings();
    } catch (...) { // The failure matters more than what the handler throws.
    }
    throw Error(status, message.c_str());
}

using Path = std::filesystem::path;

/** A string argument. It may be nullptr wherever C takes NULL. */
class Text
{
  public:
    Text(const char *text = nullptr) : text_(detail::optional_string(text))
    {
    }

    Text(std::string text) : text_(std::move(text))
    {
        detail::c_string(*text_);
    }

    Text(std::string_view text) : Text(std::string(text))
    {
    }

    Text(const Path &path) : Text(path.native())
    {
    }

    /** A label of 0 would be taken for none. */
    Text(int) = delete;

    [[nodiscard]] const char *get() const noexcept
    {
        return text_ ? text_->c_str() : nullptr;
    }

  private:
    std::optional<std::string> text_;
};

/** A false-accept rate. An integer is refused, since a `top` of 1 in its place would name anybody.
 */
struct Rate {
    double value;

    constexpr Rate(double rate = FM_DEFAULT_RATE) noexcept : value(rate)
    {
    }

    template <typename Integer, typename = std::enable_if_t<std::is_integral_v<Integer>>>
    Rate(Integer) = delete;
};

/** Owns any handle of the C API. */
template <typename Object> using Handle = std::unique_ptr<Object, detail::Destroy<Object>>;

/** Calls a C function that gives one handle through its last parameter. */
template <typename Object, typename Function, typename... Arguments>
[[nodiscard]] Handle<Object> create(Function function, Arguments... arguments)
{
    static_assert(!std::is_same_v<Function, decltype(&fm_gallery_match_faces)>,
                  "this gives many handles; use Gallery::match_faces() or match_templates()");
    Object *object = nullptr;
    const fm_status_t status = function(arguments..., &object);
    Handle<Object> handle(object);
    check(status);
    return handle;
}

namespace detail
{

template <typename Object> class Owner
{
  public:
    explicit Owner(Handle<Object> handle) noexcept : handle_(std::move(handle))
    {
    }

    [[nodiscard]] Object *get() noexcept
    {
        return handle_.get();
    }

    [[nodiscard]] const Object *get() const noexcept
    {
        return handle_.get();
    }

  protected:
    ~Owner() = default;
    Owner(Owner &&) noexcept = default;
    Owner &operator=(Owner &&) noexcept = default;

  private:
    Handle<Object> handle_;
};

} // namespace detail

using Template = std::vector<float>;

/** Settings: `Trainer(Options::preset("isa").set("input", "photo"))`. */
class Options : public detail::Owner<fm_options_t>
{
  public:
    using Owner::Owner;

    /** The defaults. Its get() is null until something is set. */
    Options() noexcept : Owner(nullptr)
    {
    }

    [[nodiscard]] static Options preset(const Text &name)
    {
        return Options(create<fm_options_t>(fm_options_create, name.get()));
    }

    Options &set(const Text &key, const Text &value) &
    {
        if (!get())
            *this = preset(nullptr);
        check(fm_options_set(get(), key.get(), value.get()));
        return *this;
    }

    /** For a number or a bool. */
    template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
    Options &set(const Text &key, Number value) &
    {
        static_assert(!std::is_same_v<Number, char>, "give a string or a number");
        std::array<char, 64> digits{};
        std::to_chars(digits.data(), &digits.back(), +value);
        return set(key, digits.data());
    }

    template <typename Value> [[nodiscard]] Options set(const Text &key, const Value &value) &&
    {
        return std::move(set(key, value));
    }

    /** The keys that no kind of call would use. */
    [[nodiscard]] std::vector<std::string> unused() const
    {
        return ignored(nullptr);
    }

    /** The keys that these kinds of call ignore; see fm_options_ignored(). */
    [[nodiscard]] std::vector<std::string> ignored(const char *calls) const
    {
        std::vector<std::string> keys;
        while (const char *key = fm_options_ignored(get(), calls, keys.size()))
            keys.emplace_back(key);
        return keys;
    }
};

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
};

/** The decision on a pair. Where neither `same` nor `different` is true, it is inconclusive. */
struct Verification {
    bool same = false;
    double distance = 0, threshold = 0, probability = 0;
    bool different = false;

    explicit operator bool() const noexcept
    {
        return same;
    }
};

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
        const auto made =
            create<fm_verdict_t>(fm_model_verify_templates, get(), first.data(), second.data(),
                                 detail::common_length(first, second), rate.value, options.get());
        return {fm_verdict_same(made.get()) != 0, fm_verdict_distance(made.get()),
                fm_verdict_threshold(made.get()), fm_verdict_probability(made.get()),
                fm_verdict_different(made.get()) != 0};
    }

    [[nodiscard]] Verification verify(const Image &first, const Image &second, Rate rate = {}) const
    {
        const Template one = embed_as(first, "the first picture: ");
        return verify_templates(one, embed_as(second, "the second picture: "), rate);
    }

    [[nodiscard]] Groups cluster(const std::vector<Template> &faces,
                                 const std::vector<size_t> &photos = {},
                                 const Options &options = {}) const
    {
        return detail::cluster(fm_model_cluster, get(), faces, template_length(), photos, options);
    }

  private:
    [[nodiscard]] Template embed_as(const Image &image, const std::string &context) const
    {
        try {
            return embed(image);
        } catch (const Error &error) {
            throw Error(error.status(), (context + error.what()).c_str());
        }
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

/** Collects samples, and learns a model from them. */
class Trainer : public detail::Owner<fm_trainer_t>
{
  public:
    using Owner::Owner;

    explicit Trainer(const Options &options = {})
        : Owner(create<fm_trainer_t>(fm_trainer_create, options.get()))
    {
    }

    /** A trainer whose models learn from a teacher. Start other options from the preset "isa". */
    static Trainer student(const Model &teacher, const Options &options = Options::preset("isa"))
    {
        return Trainer(
            create<fm_trainer_t>(fm_trainer_create_student, teacher.get(), options.get()));
    }

    /** Gives the sample's number. */
    size_t add_image(const Image &image, const Text &label = {})
    {
        size_t sample = 0;
        check(fm_trainer_add_image(get(), image.get(), label.get(), &sample));
        return sample;
    }

    /** Gives the sample's number. */
    size_t add_vector(const std::vector<float> &vector, const Text &label = {})
    {
        size_t sample = 0;
        check(fm_trainer_add_vector(get(), vector.data(), vector.size(), label.get(), &sample));
        return sample;
    }

    /** Adds a folder of PERSON/PHOTO. Each picture that fails is left out with a warning. */
    void add_folder(const Path &folder)
    {
        const auto pictures = create<fm_pictures_t>(fm_pictures_create);
        check(fm_pictures_add_folder(pictures.get(), detail::c_string(folder.native()),
                                     FM_FOLDER_BY_PERSON, nullptr, nullptr));
        const auto results =
            create<fm_results_t>(fm_trainer_add_pictures, get(), pictures.get(), nullptr, nullptr);
        for (size_t i = 0; i < fm_results_count(results.get()); i++)
            detail::pass_on_warnings(fm_results_status(results.get(), i) != FM_OK);
    }

    /** Two people are false, 0 or -1. */
    void add_pair(size_t first, size_t second, int same)
    {
        check(fm_trainer_add_pair(get(), first, second, same > 0 ? 1 : 0));
    }

    [[nodiscard]] Model train()
    {
        return Model(create<fm_model_t>(fm_trainer_train, get(), nullptr, nullptr));
    }

    /** Whether training gave back its base model, having confirmed no gain over it. */
    [[nodiscard]] bool kept_base(const Model &model) const noexcept
    {
        return fm_trainer_kept_base(get(), model.get()) != 0;
    }

    /** From another thread. */
    void cancel() noexcept
    {
        fm_trainer_cancel(get());
    }
};

} // namespace facemetric

#endif
