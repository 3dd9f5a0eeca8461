import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { session, signOut } from "./api/session";
import { ComparisonView } from "./comparison/comparison-view";
import { PredictionView } from "./fallback/prediction-view";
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

const SECTIONS = { "": "Overview", jobs: "Jobs", history: "History", compare: "Compare", api: "API" };

function viewOf({ view, id, query }: Route): JSX.Element {
  if (view === "") return <OverviewView />;
  if (view === "jobs") return id ? <JobView id={id} query={query} /> : <JobListView query={query} />;
  if (view === "batches" && id) return <BatchView id={id} />;
  if (view === "models" && id) return <PredictionView id={id} query={query} />;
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

export function App(): JSX.Element {
  const current = useStore(route);
  const { token, refusal } = useStore(session);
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
          {token !== null && <button onClick={signOut}>Sign out</button>}
          <button onClick={toggleTheme}>{isDark ? "Light theme" : "Dark theme"}</button>
        </div>
      </header>
      <main ref={main} class="stack" tabIndex={-1} key={`${page} ${token ?? ""}`}>
        {refusal === null ? viewOf(current) : <SignInView refusal={refusal} hasToken={token !== null} />}
      </main>
    </>
  );
}
