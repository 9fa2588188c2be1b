import { ApiError, list, type Model, type Voice } from "./api";
import { offerChat } from "./chat";
import { byId, onSubmit, show, showError } from "./dom";
import { offerOcr } from "./ocr";
import { offerSpeech } from "./speech";

const status = byId("status", HTMLElement);
const login = byId("login", HTMLFormElement);
const keyField = byId("key", HTMLInputElement);

async function connect(): Promise<void> {
  try {
    const models = await list<Model>("v1/models");
    offerSpeech(await list<Voice>("v1/audio/voices"));
    offerChat(models.filter((model) => model.task === "chat"));
    offerOcr(models.find((model) => model.task === "ocr"));
    for (const stale of document.querySelectorAll<HTMLElement>(".error")) show(stale, "");
    show(status, "");
    const hadFocus = login.contains(document.activeElement);
    login.hidden = true;
    if (hadFocus) document.querySelector<HTMLElement>("main > :not([hidden]) textarea")?.focus();
  } catch (error) {
    if (error instanceof ApiError && error.code === "no_key") show(status, error.message);
    else showError(status, error);
    keyField.focus();
    keyField.select();
  }
}

onSubmit(login, connect);
void connect();
