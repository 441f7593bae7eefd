"""goldchase-course: setting the assignment, grading a download and handing the marks back.

This is a layer over the harness, and nothing else imports it. A mark comes about in these steps:

    archives      lists the files in a folder or an archive, without writing any of them
    download      says who handed in each file, by the naming rules in `systems` and `plain`
    submission    writes one student's files into a scratch folder
    fingerprint   hashes all that could alter the results, to look them up in the `store`
    marking       has the harness grade whatever the store lacks
    gradebook     puts the marks into a copy of the instructor's export, through `sheet`;
                  `systems` knows where each system keeps its ids and marks
    pages         makes the feedback pages and the handout, from what `hiding` lets students see

A step that cannot be sure of a student gives no mark and says why. It never gives a zero.
"""
