"""What a column heading, or a field's name in a form, says about its content."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

STAFF = re.compile(r"teach|instructor|lecturer|professor|tutor|\bta\b|manager|observer|designer|grader|trainer|dozent")


class Role(Enum):
    STUDENT_ID = auto()
    STUDENT = auto()  # an id in our own files, a name in Canvas's
    ID = auto()  # in an export, often the system's own number
    LOGIN = auto()
    EMAIL = auto()
    CANVAS_ID = auto()
    NAME = auto()
    FIRST_NAME = auto()
    LAST_NAME = auto()
    ENROLMENT = auto()
    PAPER = auto()
    PART = auto()
    ANSWER = auto()
    ATTEMPT = auto()
    FINISHED = auto()
    STARTED = auto()
    OTHER = auto()  # known to hold neither an identity nor an answer


IDENTIFYING = (Role.STUDENT_ID, Role.STUDENT, Role.ID, Role.LOGIN, Role.EMAIL, Role.CANVAS_ID)
NAMING = (Role.NAME, Role.FIRST_NAME, Role.LAST_NAME)
WHOSE = (*IDENTIFYING, *NAMING)

_HEADINGS = {
    Role.STUDENT_ID: """student id, student number, student no, student nr, student code, sid, id number, sis user id,
        sis id, candidate id, candidate number, candidate no, registration number, reg no, roll number, roll no,
        enrolment no, enrolment number, enrollment no, enrollment number, registration no, student ref,
        org defined id, university id, exam number, matric, matric no, matr nr, mat nr, mtknr, id nummer,
        numéro d'identification, numéro étudiant, numéro d'étudiant, n° étudiant, code étudiant, número de id,
        número de identificação, nia, legajo, codice identificativo, studentnummer, studienummer, nr albumu,
        numer albumu, nr indeksu, opiskelijanumero, öğrenci no, öğrenci numarası, nim, индивидуальный номер,
        学号, 學號, 学籍番号, 학번""",
    Role.STUDENT: "student, students, candidate, étudiant, estudiante, alumno, aluno, studente, студент",
    Role.ID: "id, user id, uid, identifier, identifiant, kennung",
    Role.LOGIN: """username, user, login, login id, sis login id, netid, anmeldename, benutzername,
        nom d'utilisateur, nombre de usuario, gebruikersnaam, логин, 用户名""",
    Role.EMAIL: "mail, mail address, courriel, adresse de courriel, correo, e-post, sähköposti, 邮箱, 电子邮件",
    Role.NAME: """name, names, full name, student name, your name, candidate name, display name, vollständiger name,
        nom, nom complet, nombre, nombre completo, nome, nome completo, naam, namn, navn, nimi, ad soyad, фио, 姓名,
        氏名, 名前, 이름, الاسم""",
    Role.FIRST_NAME: """first name, first names, first, given name, given names, forename, forenames, vorname, prénom,
        voornaam, förnamn, fornavn, etunimi, imię, имя, 名""",
    Role.LAST_NAME: """last name, last, surname, family name, nachname, familienname, nom de famille,
        nom patronymique, apellido, apellidos, cognome, sobrenome, apelido, achternaam, efternamn, etternavn,
        sukunimi, nazwisko, фамилия, 姓""",
    Role.ENROLMENT: "role, roles, rolle, rollen, rol, ruolo",
    Role.PAPER: "paper, paper id, paper sat, paper number",
    Role.PART: "part, parts, part id, label, question, question no, question number, item, teil, aufgabe, frage",
    Role.ANSWER: """answer, answers, student answer, your answer, my answer, response, responses, student response,
        final answer, typed, value, result, antwort, réponse, respuesta""",
    Role.ATTEMPT: "attempt, attempt number, versuch",
    Role.FINISHED: """timestamp, time, date, submitted, submitted at, submission time, completion time, completed,
        zeitstempel, fertigstellungszeit, horodateur, heure de fin, marca temporal,
        hora de finalización, carimbo de data/hora, informazioni cronologiche, tijdstempel, отметка времени""",
    Role.STARTED: "start time, started, startzeit, heure de début, hora de inicio",
    Role.OTHER: """score, total score, total points, points, max points, total, quiz feedback, grade posted time,
        punktzahl, last modified time, time taken, duration, last access, availability, group, groups, gruppe,
        gruppen, section, room, raum, seat, platz, institution, department, phone, telephone, date of birth, exam,
        course, title, version, variant, no, nr, state, status""",
}
# Forms ask in sentences ("What is your student ID?"), and registries add words of their own.
_PHRASES = {
    Role.EMAIL: re.compile(r"\be ?mail|correo|электронн"),
    Role.STUDENT_ID: re.compile(r"\b(student|candidate)( ?s)? ?(id|number|no)\b|\bmatri(kel|cul|col)"),
}
_REMARK = re.compile(r"\([^()]*\)")
_MAX_HEADING_LENGTH = 100


def words(text: str) -> list[str]:
    """The words of `text`, without case, accents or punctuation."""
    letters = (letter for letter in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", "".join(letters))


def squeezed(heading: str) -> str:
    """What is left of a heading when the ways of typing it are taken away."""
    return "".join(words(heading))


_ROLES = {squeezed(heading): role for role, listed in _HEADINGS.items() for heading in listed.split(",")}


def named_role(heading: str) -> Role | None:
    """The role of a heading that is a known one, apart from a remark in brackets."""
    return _ROLES.get(squeezed(_REMARK.sub("", heading))) if len(heading) <= _MAX_HEADING_LENGTH else None


@lru_cache(maxsize=4096)
def role_of(heading: str) -> Role | None:
    """The role of a heading that is a known one or holds a telling phrase."""
    if "@" in heading or len(heading) > _MAX_HEADING_LENGTH:
        return None
    spaced = " ".join(words(heading))
    return named_role(heading) or next((role for role, phrase in _PHRASES.items() if phrase.search(spaced)), None)


def is_canvas(headings: Sequence[str]) -> bool:
    """Whether these are the headings of Canvas's gradebook, or of a table that was made from it."""
    return "ID" in headings and (
        any(heading.startswith("SIS ") for heading in headings)
        or tuple(headings[:3]) in (("Student", "ID", "Section"), ("LastName", "FirstName", "ID"))
    )


def roles_of(headings: Sequence[str]) -> list[Role | None]:
    """As `role_of`, but an `ID` that a platform made up is told from a student's by the headings beside it."""
    roles = list(map(role_of, headings))
    if is_canvas(headings):
        roles[headings.index("ID")] = Role.CANVAS_ID
    elif roles[:1] == [Role.ID] and Role.STARTED in roles:
        roles[0] = Role.OTHER  # Microsoft Forms numbers its rows
    return roles
