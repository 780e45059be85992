//! The words that are a sign of a credential, in the common languages.

use std::ops::Range;
use std::sync::LazyLock;

use super::looks::is_among;
use super::names::{OTHER_KINDS, last_name};
use crate::util::phrases::PrefixFilter;
use crate::util::{string_enum, text};

string_enum! {
    /// What a value near the sign would be.
    pub enum Sign {
        /// Chosen by a person.
        Password,
        /// Digits.
        Pin,
        /// Made by a machine.
        Key,
        /// The word is about signing in, and only the value's place shows that it is the password.
        Login,
        /// A part of an address.
        Webhook,
    }
}

/// Each has at least three bytes. One that is not ASCII is listed in each case that it is met in.
#[rustfmt::skip]
const WORDS: &[(Sign, &[&str])] = &[
    (Sign::Password, &[
        "password", "passwd", "passphrase", "passcode", "pwd", "pw ", "pw:", "pw=", "credential",
        "creds", "secret", "psk", "passwort", "kennwort", "zugangsdaten", "contraseña", "contrasena",
        "clave", "credenciales", "senha", "credenciais", "palavra-passe", "mot de passe", "mdp",
        "identifiants", "wachtwoord", "hasło", "haslo", "heslo", "lösenord", "passord",
        "adgangskode", "salasana", "jelszó", "parola", "şifre", "Şifre", "mật khẩu", "kata sandi",
        "парол", "Парол", "секрет", "Секрет", "密码", "密碼", "口令", "パスワード", "비밀번호",
        "비번", "암호", "รหัสผ่าน", "पासवर्ड", "كلمة المرور", "كلمة السر", "סיסמ",
    ]),
    (Sign::Pin, &["pin", "otp", "暗証番号"]),
    (Sign::Key, &[
        "key", "apikey", "token", "bearer", "pat", "hmac", "schlüssel", "clé", "jeton", "chave",
        "llave", "chiave", "sleutel", "klucz", "nyckel", "anahtar", "ключ", "Ключ", "токен",
        "Токен", "密钥", "秘钥", "金鑰", "令牌", "キー", "トークン", "シークレット", "토큰", "키",
    ]),
    (Sign::Login, &[
        "pass", "login", "log in", "logs in", "logged in", "logon", "signin", "sign in", "auth",
        "authenticate", "connect", "connection", "account", "admin", "unlock", "decrypt", "dsn",
        "ssid", "wifi", "root", "username", "smtp", "ftp", "ログイン", "登录",
        "账号", "логин", "Логин", "로그인", "anmelden", "usuario", "usuário",
    ]),
    (Sign::Webhook, &["webhook", "hooks"]),
];

/// In the order of their first three bytes, and then as they are listed.
static BY_OPENING: LazyLock<Vec<(u32, Sign, &str)>> = LazyLock::new(|| {
    let all = WORDS.iter().flat_map(|(sign, words)| {
        (words.iter()).map(|word| (opening_of(word.as_bytes()), *sign, *word))
    });
    let mut all = Vec::from_iter(all);
    all.sort_by_key(|entry| entry.0);
    all
});

fn opening_of(bytes: &[u8]) -> u32 {
    u32::from_be_bytes([0, bytes[0], bytes[1], bytes[2]].map(|byte| byte.to_ascii_lowercase()))
}

pub const fn add_words(filter: &mut PrefixFilter) {
    let mut index = 0;
    while index < WORDS.len() {
        filter.add(WORDS[index].1);
        index += 1;
    }
}

/// The sign whose word starts here, alone or as a part of a name such as `setDbPassword`.
pub fn at(text: &str, start: usize) -> Option<(Sign, Range<usize>)> {
    let bytes = text.as_bytes();
    let opening = opening_of(bytes.get(start..start + 3)?);
    let alike = &BY_OPENING[BY_OPENING.partition_point(|entry| entry.0 < opening)..];
    let mut alike = alike.iter().take_while(|entry| entry.0 == opening);
    let fits = |(_, _, word): &&(u32, Sign, &str)| {
        let end = start + word.len();
        let is_there = |found: &[u8]| found.eq_ignore_ascii_case(word.as_bytes());
        if !bytes.get(start..end).is_some_and(is_there) {
            return false;
        }
        // Some languages run their words together, and a long word is no part of another by chance.
        let plural = usize::from(bytes.get(end) == Some(&b's'));
        word.len() >= 6 + usize::from(word.is_ascii()) && !word.starts_with("conn")
            || is_edge(bytes, start) && (is_edge(bytes, end) || is_edge(bytes, end + plural))
    };
    let &(_, sign, word) = alike.find(fits)?;
    let before = last_name(text[..start].trim_end_matches([' ', '_', '-'])).1;
    let kind = before.rsplit(['_', '-', '.']).next().unwrap_or_default();
    let is_result =
        text[start..].starts_with("PASS") && word == "pass" && !text[..start].ends_with('_');
    let is_other = is_result || sign == Sign::Key && is_among(kind, OTHER_KINDS);
    (!is_other).then(|| {
        (
            sign,
            start..start + word.trim_end_matches([' ', ':', '=']).len(),
        )
    })
}

/// Whether a word, or a part of a name in camel case, starts or ends here.
fn is_edge(bytes: &[u8], at: usize) -> bool {
    let (Some(before), Some(after)) = (bytes[..at].last(), bytes.get(at)) else {
        return true;
    };
    !before.is_ascii_alphabetic()
        || !after.is_ascii_alphabetic()
        || before.is_ascii_lowercase() && after.is_ascii_uppercase()
}

/// What the end of a message asks the person for, if that is a credential.
pub fn asked_for(message: &str) -> Option<Sign> {
    const REQUESTS: &[&str] = &[
        "need", "provide", "paste", "enter", "give", "send", "tell", ":",
    ];
    let end = &message[message.ceil_char_boundary(message.len().saturating_sub(400))..];
    let asks = |line: &&str| {
        line.contains(['?', '？']) || text::contains_any(&line.to_lowercase(), REQUESTS)
    };
    let end = end.trim_end().lines().next_back().filter(asks)?;
    let signs = end
        .char_indices()
        .filter_map(|(start, _)| Some(at(end, start)?.0));
    signs.filter(|sign| *sign <= Sign::Key).min()
}
