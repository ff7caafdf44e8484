// The C++ layer: that each member reaches its call, and what becomes of failures and warnings.
#include <facemetric/facemetric.hpp>

#include <check.h>
#include <fstream>
#include <random>

extern "C" {
#include "support/support.h"
#include "support/tiny.h"
}

namespace fm = facemetric;

static_assert(std::is_nothrow_move_constructible_v<fm::Gallery> &&
              std::is_nothrow_move_assignable_v<fm::Image> &&
              !std::is_copy_constructible_v<fm::Model> && !std::is_constructible_v<fm::Rate, int> &&
              !std::is_constructible_v<fm::Text, int>);

template <typename Work> static fm_status_t failure_of(Work work)
{
    try {
        work();
    } catch (const fm::Error &error) {
        ck_assert_str_ne(error.what(), "");
        return error.status();
    }
    return FM_OK;
}

static fm::Image picture(size_t sample)
{
    return fm::Image(fm::create<fm_image_t>(tiny_picture, sample));
}

static std::vector<float> vector_of(size_t sample)
{
    std::vector<float> values(TINY_LENGTH);
    tiny_values(sample, values.data(), values.size());
    return values;
}

START_TEST(vectors_are_learned_from_labels_or_pairs)
{
    fm::set_warning_handler(nullptr);
    fm::Trainer trainer(fm::Options()
                            .set("metric", "linear")
                            .set("units", 5)
                            .set("validation", 0.0)
                            .set("normalize", true));
    for (size_t sample = 0; sample < TINY_SAMPLES; sample++) {
        const char *label = _i ? tiny_label(sample) : nullptr;
        ck_assert_uint_eq(trainer.add_vector(vector_of(sample), label), sample);
        if (!label && sample > 0)
            trainer.add_pair(sample - 1, sample, sample % TINY_SHOTS ? 1 : -1);
    }
    trainer.train().save("model");
    const auto model = fm::Model::load("model");
    const auto own = model.embed_vector(vector_of(0));
    ck_assert_uint_eq(own.size(), 5);
    ck_assert(model.compare(own, model.embed_vector(vector_of(1))) <
              model.compare(own, model.embed_vector(vector_of(TINY_SHOTS))));
    ck_assert_int_eq(failure_of([&] { (void)model.compare(own, {1, 2}); }), FM_ERROR_ARGUMENT);
}
END_TEST

START_TEST(a_gallery_outlives_its_model_and_its_file_opens_again)
{
    fm::set_warning_handler(nullptr);
    {
        fm::Gallery gallery(fm::Model(fm::create<fm_model_t>(tiny_model, TINY_DESCRIPTORS)));
        gallery.enroll(picture(0), std::string_view("Ada"), fm::Path("first.jpg"));
        gallery.enroll_template(gallery.model().embed(picture(TINY_SHOTS)), "Grace");
        gallery.set_metadata("Ada", "staff");
        gallery.save("people");
    }
    auto gallery = fm::Gallery::open("people");
    const fm::Matches matches = gallery.match(picture(0), FM_CLOSED_SET, 2);
    ck_assert(gallery.labels() == std::vector<std::string>({"Ada", "Grace"}));
    ck_assert(matches && matches.identity == "Ada" && matches.metadata == "staff" &&
              matches.candidates.size() == 2);
    ck_assert(matches.candidates[0].source == "first.jpg" && matches.candidates[1].distance > 0);

    const fm::Model model = gallery.model();
    const fm::Template ada = model.embed(picture(0)), grace = model.embed(picture(TINY_SHOTS));
    ck_assert(model.verify(picture(0), picture(0), 0.05) &&
              !model.verify_templates(ada, ada, 0.05).different);
    ck_assert(model.verify_templates(ada, grace, 0.05).distance == matches.candidates[1].distance);
    ck_assert(model.verify(picture(0), picture(TINY_SHOTS), 0.05).distance ==
              model.compare(ada, grace));

    const auto both = gallery.match_faces({grace, ada}, FM_CLOSED_SET);
    ck_assert(both.size() == 2 && both[0].identity == "Grace" && both[1].identity == "Ada");
    ck_assert_int_eq(failure_of([&] {
                         (void)gallery.match_templates({ada, {1}});
                     }),
                     FM_ERROR_ARGUMENT);

    gallery.remove("Ada");
    ck_assert(gallery.person_count() == 1 &&
              gallery.match_template(ada, FM_CLOSED_SET).identity == "Grace");
    ck_assert_int_eq(failure_of([&] { gallery.remove("Ada"); }), FM_ERROR_NOT_FOUND);
    ck_assert_int_eq(failure_of([&] { gallery.remove(std::string("Grace\0Hopper", 12)); }),
                     FM_ERROR_ARGUMENT);
}
END_TEST

START_TEST(a_transaction_counts_only_once_committed_and_a_visit_decides)
{
    fm::set_warning_handler(nullptr);
    fm::Gallery gallery(fm::Model(fm::create<fm_model_t>(tiny_model, TINY_DESCRIPTORS)));
    for (const char *name : {"Ada", "Grace"}) {
        fm::Transaction change(gallery);
        gallery.enroll(picture(0), name);
        if (gallery.person_count() == 1)
            change.commit();
    }
    ck_assert(gallery.labels() == std::vector<std::string>{"Ada"});

    fm::Visit visit(gallery, 0.2,
                    fm::Options().set("visit.min_frames", 2).set("visit.deadline", 2));
    ck_assert(!visit.add_frame(picture(0)).at(0).admitted());
    ck_assert(visit.add_frame(picture(0)).at(0).admitted() && visit.end().empty());
    ck_assert(visit.add_frame(picture(0)).at(0).outcome == FM_VISIT_PENDING);
    gallery.remove("Ada");
    ck_assert(visit.add_frame(picture(0)).at(0).refused());
    ck_assert_int_eq(
        failure_of([&] { const fm::Visit door(gallery, 0.2, fm::Options().set("live", true)); }),
        FM_ERROR_UNSUPPORTED);
}
END_TEST

START_TEST(pictures_come_from_pixels_bytes_and_files)
{
    const std::string pixels(6, 'x'), file = "P5 3 2 255\n" + pixels;
    std::ofstream("small.pgm") << file;
    for (const fm::Image &image :
         {fm::Image(pixels.data(), pixels.size(), 3, 2, 3, FM_PIXELS_GRAY),
          fm::Image::load_memory(file.data(), file.size()), fm::Image::load("small.pgm")})
        ck_assert(image.width() == 3 && image.height() == 2);
    ck_assert_int_eq(failure_of([] { (void)fm::Image::load("absent.jpg"); }), FM_ERROR_NOT_FOUND);
    ck_assert_int_eq(failure_of([] { (void)fm::Options().set("no.such.key", "1"); }),
                     FM_ERROR_ARGUMENT);
}
END_TEST

START_TEST(each_bad_picture_in_a_folder_gives_a_warning)
{
    std::filesystem::create_directories("photos/Ada");
    for (const char *path : {"photos/Ada/first.jpg", "photos/Ada/second.jpg"})
        std::ofstream(path) << "no picture";
    std::string heard;
    fm::set_warning_handler([&](const std::string &warning) { heard += warning; });
    fm::Trainer().add_folder("photos");
    ck_assert(strstr(heard.c_str(), "first.jpg") && strstr(heard.c_str(), "second.jpg"));
}
END_TEST

START_TEST(a_warning_reaches_the_handler_which_may_throw)
{
    fm::Trainer trainer(fm::Options::preset("rbm").set("metric", "linear").set("rbm.hidden", "7"));
    for (size_t sample = 0; sample < TINY_SAMPLES; sample++)
        trainer.add_vector(vector_of(sample), tiny_label(sample));
    fm::set_warning_handler([](const std::string &warning) {
        if (warning.find("rbm.hidden") != std::string::npos)
            throw fm::Error(FM_ERROR_CANCELLED, warning.c_str());
    });
    ck_assert_int_eq(failure_of([&] { (void)trainer.train(); }), FM_ERROR_CANCELLED);
}
END_TEST

START_TEST(what_would_be_lost_gives_a_warning)
{
    const fm::Model model(fm::create<fm_model_t>(tiny_model, TINY_DESCRIPTORS));
    std::string heard;
    fm::set_warning_handler([&](const std::string &warning) { heard += warning; });
    {
        auto gallery =
            fm::Gallery::open("people", model, fm::Options().set("enroll.checks", "off"));
        gallery.enroll(picture(0), "Ada");
        gallery.save("people");
    }
    ck_assert_str_eq(heard.c_str(), "");
    fm::Gallery::open("people").remove("Ada");
    ck_assert(strstr(heard.c_str(), "call save()"));
    const auto options = fm::Options().set("threshold.rule", "fixed").set("detect.min_size", 99);
    const fm::Template face = model.embed(picture(0));
    ck_assert(model.verify_templates(face, face, 0.05, options));
    ck_assert(options.unused().empty());
    ck_assert(options.ignored("verify") == std::vector<std::string>{"detect.min_size"});
}
END_TEST

START_TEST(faces_are_grouped_and_named)
{
    fm::set_warning_handler(nullptr);
    std::mt19937 random(0); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::normal_distribution<float> normal;
    std::vector<fm::Template> faces(100 * size_t{TINY_SHOTS}, fm::Template(32));
    fm::Trainer trainer(fm::Options().set("metric", "none").set("reduce", "none"));
    for (size_t face = 0; face < faces.size(); face++) {
        for (size_t i = 0; i < faces[face].size(); i++)
            faces[face][i] =
                face % TINY_SHOTS ? faces[face - 1][i] + normal(random) / 4 : normal(random);
        trainer.add_vector(faces[face], std::to_string(face / TINY_SHOTS));
    }
    const fm::Model model = trainer.train();
    for (fm::Template &face : faces)
        face = model.embed_vector(face);

    const fm::Groups groups = model.cluster(faces);
    ck_assert(groups.of(0) > 0 && groups.of(0) == groups.of(1) &&
              groups.of(0) != groups.of(TINY_SHOTS));
    ck_assert_uint_eq(model.cluster(faces, std::vector<size_t>(faces.size())).count(), 0);
    ck_assert_uint_eq(model.cluster({}).count(), 0);
    ck_assert_int_eq(failure_of([&] { (void)model.cluster(faces, {1}); }), FM_ERROR_ARGUMENT);

    fm::Gallery gallery(model);
    gallery.enroll_template(faces[0], "Ada");
    const fm::Groups named = gallery.cluster(faces);
    ck_assert(named.label(named.of(1)) == "Ada" && !named.label(named.of(TINY_SHOTS)));
}
END_TEST

START_TEST(each_face_of_a_photo_has_a_box_and_a_template)
{
    const auto model = fm::Model::builtin();
    const fm::Path person = *std::filesystem::directory_iterator(data_path("faces/lfw-photos"));
    const auto photo = fm::Image::load(*std::filesystem::directory_iterator(person));
    const fm::Faces faces = model.detect(photo);
    ck_assert(faces.count() > 0 && faces.box(0)[2] > 40);
    ck_assert(!model.assess(photo, faces).liveness(0) && !faces.live(0));
    ck_assert(model.embed_face(photo, faces, 0) == model.embed(photo));
    ck_assert_int_eq(failure_of([&] { (void)faces.box(faces.count()); }), FM_ERROR_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, vectors_are_learned_from_labels_or_pairs, 0, 2);
    tcase_add_test(tests, a_gallery_outlives_its_model_and_its_file_opens_again);
    tcase_add_test(tests, a_transaction_counts_only_once_committed_and_a_visit_decides);
    tcase_add_test(tests, pictures_come_from_pixels_bytes_and_files);
    tcase_add_test(tests, each_bad_picture_in_a_folder_gives_a_warning);
    tcase_add_test(tests, a_warning_reaches_the_handler_which_may_throw);
    tcase_add_test(tests, what_would_be_lost_gives_a_warning);
    tcase_add_test(tests, faces_are_grouped_and_named);
    if (run_with_data("faces/lfw-photos") &&
        run_if(tiny_is_supported(TINY_PHOTO), "no built-in model"))
        tcase_add_test(tests, each_face_of_a_photo_has_a_box_and_a_template);
}
