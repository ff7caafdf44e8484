/**
 * @file
 * The whole of facemetric. Start with status.h, which holds the rules that every call follows.
 */
#ifndef FACEMETRIC_FACEMETRIC_H
#define FACEMETRIC_FACEMETRIC_H

#include <facemetric/album.h>
#include <facemetric/extractor.h>
#include <facemetric/faces.h>
#include <facemetric/gallery.h>
#include <facemetric/groups.h>
#include <facemetric/image.h>
#include <facemetric/liveness.h>
#include <facemetric/matches.h>
#include <facemetric/model.h>
#include <facemetric/names.h>
#include <facemetric/network.h>
#include <facemetric/options.h>
#include <facemetric/pictures.h>
#include <facemetric/results.h>
#include <facemetric/save.h>
#include <facemetric/scores.h>
#include <facemetric/status.h>
#include <facemetric/tasks.h>
#include <facemetric/trainer.h>
#include <facemetric/verdict.h>
#include <facemetric/visit.h>

#endif
