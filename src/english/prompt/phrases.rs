//! The phrases that people complain with, as they read with each "n't" spelt out.

use crate::english::words::Words;

/// Words after which all is wished for or supposed, not seen.
pub const SUPPOSING: Words = &[
    "once", "if", "when", "whenever", "whether", "unless", "in case", "make sure", "ensure",
    "so that", "otherwise", "until",
];

/// The openings of a question that reports nothing.
pub const ASKING: Words = &[
    "is", "are", "do", "does", "did", "can", "could", "would", "will", "should", "how",
    "what happens",
];

pub const FAULTS: Words = &[
    "somehow failing", "has broken", "we lost", "uh oh", "is broken", "something wrong",
    "now i'm getting", "now i get", "can not get past", "be stuck", "got stuck", "is missing",
    "are missing", "is incorrect", "seems wrong", "seems broken", "looks broken", "has failed",
    "no good", "are broken", "it's broken", "now broken", "still broken", "broke", "is failing",
    "are failing", "it's failing", "still failing", "now failing", "keeps failing", "still fails",
    "it fails", "now fails", "it failed", "failed again", "failing again", "it crashes",
    "it crashed", "crashes on", "it hangs", "is stuck", "is wrong", "are wrong", "looks wrong",
    "still wrong", "looks off", "are off", "is gone", "are gone", "disappeared", "stopped working",
    "no longer works", "nothing happens", "nothing happened", "nothing is happening",
    "nothing changed", "no luck", "no difference", "no effect", "oh no", "an error now",
    "getting an error", "get an error", "got an error", "getting errors", "new error",
    "another error", "ends up not", "made it worse", "is worse",
];

/// Words that correct the agent where they are the whole of a sentence's first clause.
pub const REBUKES: Words = &[
    "no", "nope", "wrong", "stop", "incorrect", "undo", "revert", "wait", "no no", "stop it",
    "stop that", "please stop",
];

/// Phrases that correct the agent only where they open a sentence.
pub const CORRECTING: Words = &[
    "i meant", "i said", "i asked you", "that's not", "that is not", "this is not", "that's wrong",
    "that is wrong", "this is wrong", "wrong file", "you broke", "you should not", "do not do that",
    "stop doing", "that did not work", "that does not work", "still broken", "still failing",
    "it still", "no revert", "no do not", "no i", "no that", "no not",
];

/// Phrases beside which a "no" or a "wait" corrects nothing.
pub const FRIENDLY: Words = &[
    "thanks", "thank you", "that's fine", "that's all", "no problem", "go ahead", "go on",
    "carry on", "looks good",
];

/// Phrases that correct the agent wherever they stand.
pub const REPROACHES: Words = &[
    "what i meant", "i was asking", "i already said", "i already told", "you misunderstood",
    "you removed", "you deleted", "why did not you", "i told you", "i did not say", "i never said",
    "i did not ask", "i did not mean", "i asked for", "that's not the", "did not you", "not what i",
    "you forgot", "you missed", "you ignored", "you skipped", "you did not", "you have not",
    "you should not have", "you should have", "you were supposed", "why did you", "why would you",
    "why are you", "revert that", "revert this", "revert those", "revert your", "revert the commit",
    "undo that", "undo this", "undo those", "change it back", "put it back", "wtf", "ffs",
    "before you go",
];

pub const DOUBTS: Words = &[
    "why do we", "why are we", "why did we", "why does the", "not great", "are you sure", "somehow",
    "are you confident", "i thought", "i expected", "would have expected", "i was expecting",
    "supposed to", "concerns me", "not sure why", "does not make sense", "makes no sense",
    "not make a lot of sense", "not quite", "i do not like", "i disagree", "we already",
    "there is already", "there's already", "yet you", "is annoying", "really annoying",
];

/// Words that, after "still", speak of what remains to do or is well.
pub const STILL_FINE: Words = &[
    "love", "reviewing", "reading", "thinking", "looking", "testing", "here", "open", "makes sense",
    "looks good", "green", "need", "needs", "needed", "want", "have to", "be", "think", "like",
    "prefer", "valid", "fine", "good", "works", "work", "working", "passes", "pass", "passing",
    "running", "waiting", "not sure", "relevant",
];

/// Words that, before "still", make it a wish or a guess.
pub const STILL_WANTED: Words = &[
    "make", "keep", "want", "wonder", "should", "must", "can", "could", "would", "will", "might",
    "may", "probably", "i'd", "let's",
];

/// A fault that has come back.
pub const RECURRING: Words = &[
    "same error", "same problem", "same issue", "same result", "same failure", "happened again",
    "happens again", "happening again", "did it again", "doing it again", "keeps happening",
    "error is back", "bug is back", "problem is back",
];

/// What a person says of a result that they have looked at.
pub const OBSERVING: Words = &[
    "i'm seeing", "i am seeing", "and seeing", "i only see", "i see no", "i'm getting",
    "i am getting", "i get a", "i get an", "it shows", "it's showing", "it showing", "is showing",
    "only shows", "only showing", "now shows", "now says", "is displayed", "it prints",
    "it returns", "it gives me", "giving me", "is empty", "is blank", "is cut off",
    "shows up twice", "never shows", "never appears", "i just tested", "i just tried",
];

/// The person is content with what they see.
pub const PRAISE: Words = &[
    "works", "is working", "it's working", "now working", "looks good", "looks great",
    "looks right", "looking good", "perfect", "great", "nice", "as expected", "correctly", "lgtm",
];

/// Things whose going is good news.
pub const UNWANTED: Words = &[
    "error", "errors", "warning", "warnings", "bug", "crash", "problem", "issue", "nothing",
];

/// Openings that turn to other work.
pub const NEW_TASK: Words = &[
    "next one", "next up", "next task", "next issue", "next ticket", "next bug", "new task",
    "new issue", "new bug", "another task", "moving on", "on to", "unrelated", "separately",
    "now handle", "now fix",
];

/// The person thinks the design over.
pub const PROPOSING: Words = &[
    "can we", "could we", "should we", "shall we", "let's", "what if", "how about", "what about",
    "i'd like", "i would like", "i wonder", "maybe we",
];

/// Words that may open a sentence before what it says.
pub const INTERJECTIONS: Words = &[
    "ok", "okay", "so", "and", "also", "oh", "hmm", "but", "sorry", "actually", "ah",
];
