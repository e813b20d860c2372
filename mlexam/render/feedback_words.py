"""The fixed words of a student's feedback."""

REASON_WORDS = {
    "reason_correct": "Correct.",
    "reason_rounded": "Correct, allowing for the rounding of earlier values.",
    "reason_follow_through": "The method is right: {expected} follows from your own {parts}.",
    "reason_repeated": "This repeats a mistake that has already cost marks: {mistake}.",
    "reason_imprecise": "Right, but rounded more coarsely than asked.",
    "reason_partial": "Partly right: it earns {share} of the part.",
    "reason_wrong": "Not right.",
    "reason_mistake": "It is consistent with {mistake}.",
    "reason_blank": "No answer was given.",
    "reason_review": "Still to be checked by a person: {cause}.",
    "reason_decided": "Marked by the examiner. {reason}",
    "reason_reading": "Read as {reading} by the examiner. {reason}",
    "reason_dropped": "This part was dropped for everyone.",
    "reason_full_marks": "Everyone gets the points for this part.",
}
