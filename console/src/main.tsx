import "./styles/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/lists.css";
import "./styles/groups.css";
import "./styles/action.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { App } from "./app/app.tsx";
import { queries } from "./app/server.ts";
import { steadyControls } from "./app/steady.ts";
import { applyTheme, savedTheme } from "./app/theme.ts";

applyTheme(savedTheme());
steadyControls();

createRoot(document.getElementById("root") ?? document.body).render(
  <QueryClientProvider client={queries}>
    <Router base={new URL(document.baseURI).pathname.replace(/\/$/, "")}>
      <App />
    </Router>
  </QueryClientProvider>,
);
