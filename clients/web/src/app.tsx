import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { session, signOut } from "./api/session";
import { ComparisonView } from "./comparison/comparison-view";
import { HistoryView } from "./history/history-view";
import { BatchView } from "./jobs/batch-view";
import { JobListView } from "./jobs/job-list-view";
import { JobView } from "./jobs/job-view";
import { OverviewView } from "./overview-view";
import { PageTitle } from "./parts/layout";
import { Empty } from "./parts/notices";
import { ReferenceView } from "./reference/reference-view";
import { linkTo, route, type Route } from "./route";
import { SignInView } from "./sign-in-view";
import { useStore } from "./store";
import { theme, toggleTheme } from "./theme";
import { apiPath, get } from "./api/client";
import type { SignedIn } from "./api/types";
import { useLoaded } from "./api/use-loaded";
import { ModelListView } from "./models/model-list-view";
import { ModelView } from "./models/model-view";
import { ProjectListView, ProjectView } from "./projects/project-view";
import { RunView } from "./run/run-view";
import { UploadTray } from "./upload/upload-tray";

const SECTIONS = {
  "": "Overview",
  projects: "Projects",
  models: "Models",
  jobs: "Jobs",
  history: "History",
  compare: "Compare",
  api: "API",
};

function viewOf({ view, id, query }: Route): JSX.Element {
  if (view === "") return <OverviewView />;
  if (view === "jobs") return id ? <JobView id={id} query={query} /> : <JobListView query={query} />;
  if (view === "batches" && id) return <BatchView id={id} />;
  if (view === "projects") return id ? <ProjectView name={id} /> : <ProjectListView />;
  if (view === "models") return id ? <ModelView id={id} query={query} /> : <ModelListView />;
  if (view === "run" && id) return <RunView id={id} query={query} />;
  if (view === "history") return <HistoryView query={query} />;
  if (view === "compare") return <ComparisonView query={query} />;
  if (view === "api") return <ReferenceView opened={query.route} />;
  return (
    <>
      <PageTitle title="No such page" />
      <Empty>
        The address may have been cut short. <a href={linkTo("")}>Go to the overview</a>.
      </Empty>
    </>
  );
}

function Account({ token }: { token: string }): JSX.Element {
  const { value } = useLoaded(() => get<SignedIn>(apiPath("session")), token);
  return (
    <>
      {value && <span class="muted small">{`Signed in as ${value.name ?? "the owner"}`}</span>}
      <button onClick={signOut}>Sign out</button>
    </>
  );
}

export function App(): JSX.Element {
  const current = useStore(route);
  const { token, refusal, wasTokenRefused = false } = useStore(session);
  const isDark = useStore(theme) === "dark";
  const page = `${current.view}/${current.id}`;

  // As after loading a page: at its top, and with the keyboard there.
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [page]);

  return (
    <>
      <header class="top">
        <a class="brand" href={linkTo("")}>
          <img src="assets/icon.svg" alt="" width="22" height="22" />
          aneprof
        </a>
        <nav>
          {Object.entries(SECTIONS).map(([view, name]) => (
            <a href={linkTo(view)} aria-current={view === current.view ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <div class="row">
          {token !== null && <Account token={token} />}
          <button onClick={toggleTheme}>{isDark ? "Light theme" : "Dark theme"}</button>
        </div>
      </header>
      <main ref={main} class="stack" tabIndex={-1} key={`${page} ${token ?? ""}`}>
        <UploadTray />
        {refusal === null ? viewOf(current) : <SignInView refusal={refusal} hasToken={wasTokenRefused} />}
      </main>
    </>
  );
}
