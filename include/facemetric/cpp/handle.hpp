/**
 * @file
 * Errors, warnings, and the owner of a C handle. Include facemetric.hpp.
 */
#ifndef FACEMETRIC_CPP_HANDLE_HPP
#define FACEMETRIC_CPP_HANDLE_HPP

#include <facemetric/facemetric.h>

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
FM_DESTROY(album)
FM_DESTROY(extractor)
FM_DESTROY(faces)
FM_DESTROY(facts)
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
FM_DESTROY(sightings)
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

} // namespace facemetric

#endif
