"""Trains on a folder of PERSON/PHOTO, and names the person in a new photo.

python3 recognize.py FOLDER PHOTO
"""

import sys

import facemetric

folder, photo = sys.argv[1:]

gallery = facemetric.Gallery(facemetric.train(folder))
gallery.enroll_folder(folder)

# The default rate of 1% takes a hundred people or more to train on.
matches = gallery.match(photo, top=3, rate=0.1)
print(matches.identity or "unknown")
for candidate in matches.candidates:
    print(f"  {candidate.distance:.3f}  {candidate.label}  {candidate.source}")
