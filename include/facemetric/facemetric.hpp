/**
 * @file
 * facemetric for C++17: handles that free themselves, and failures as exceptions. The classes are
 * in the folder `cpp`.
 *
 * Each member is the C call of its name, whose header gives the contract and the rule for threads.
 * Later releases may add members to the structs.
 * A class can be moved but not copied, and its get() serves the rest of the C API:
 *
 *     auto gallery = facemetric::Gallery::load("people.fmg");
 *     facemetric::check(fm_gallery_rename(gallery.get(), "Ada Byron", "Ada Lovelace"));
 *     auto roster = facemetric::create<fm_roster_t>(fm_gallery_list, gallery.get(), nullptr);
 */
#ifndef FACEMETRIC_FACEMETRIC_HPP
#define FACEMETRIC_FACEMETRIC_HPP

#if __cplusplus < 201703L
#error "facemetric.hpp needs C++17; facemetric.h serves any C++"
#endif

#include <facemetric/cpp/trainer.hpp>
#include <facemetric/cpp/visit.hpp>

#endif
