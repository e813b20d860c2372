"""The fixed words of a student's feedback."""

REASON_WORDS = {
    "reason_correct": "Correct.",
    "reason_rounded": "Correct, allowing for the rounding of earlier values.",
    "reason_follow_through": "The method is right: {expected} follows from your own {parts}.",
    "reason_repeated": "This repeats a mistake that has already cost marks: {mistake}.",
    "reason_imprecise": "Right, but rounded more coarsely than asked.",
    "reason_imprecise_carried": "It follows from your own {parts}, but is rounded more coarsely than asked.",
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

FEEDBACK_WORDS = {
    "feedback": "Feedback",
    "feedback_total": "Your total: {points} of {max_points} points",
    "feedback_grade": "Grade: {grade}",
    "feedback_provisional": "PROVISIONAL",
    "feedback_waiting": "This total is provisional. A person has still to check {parts}, so it may rise.",
    "feedback_points": "{points} of {max_points}",
    "feedback_unchecked": "to be checked",
    "feedback_not_counted": "not counted",
    "feedback_answer": "Your answer",
    "feedback_scanned": "Read as",
    "feedback_crop": "Your answer to {part}, as it was scanned",
    "feedback_key": "Key",
    "feedback_reason": "Marking",
    "feedback_solution": "Worked solution for your data",
    "feedback_rekeyed": "The key of {parts} was corrected after the exam. The working below leads to the earlier one.",
    "feedback_unsolved": "There is no worked solution here. Ask your lecturer for it.",
}
