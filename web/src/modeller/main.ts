import "../theme.css";
import "./page.css";
import "./forms.css";
import "./drawing.css";

import { call } from "./api";
import { App } from "./app";

call("start").then(
  (start) => new App(start),
  (error: Error) => document.body.append(error.message),
);
