import type { JSX } from "preact";
import { apiPath, get } from "./api/client";
import type {
  Change,
  ChangeList,
  FleetMachine,
  Job,
  JobList,
  Machine,
  MachineList,
  Queue,
} from "./api/types";
import { useLoaded } from "./api/use-loaded";
import { count } from "./format";
import { RecentChanges } from "./history/recent-changes";
import { JobProgress } from "./jobs/job-progress";
import { JobTable } from "./jobs/job-table";
import { FleetCard, MachineFacts } from "./machines";
import { Tag } from "./parts/labels";
import { Card, PageTitle } from "./parts/layout";
import { Await, Empty } from "./parts/notices";
import { linkTo } from "./route";
import { DropZone } from "./upload/drop-zone";
import { ProjectsCard } from "./projects/project-view";

const LISTED_JOBS = 8;

interface Activity {
  machine: Machine;
  machines: FleetMachine[];
  queue: Queue;
  running: Job[];
  ended: Job[];
}

async function loadActivity(): Promise<Activity> {
  const list = async (state: string, size: number): Promise<Job[]> =>
    (await get<JobList>(apiPath("jobs"), { state, page_size: size })).jobs;
  const [machine, { machines }, queue, running, ...ended] = await Promise.all([
    get<Machine>(apiPath("machine")),
    get<MachineList>(apiPath("machines")),
    get<Queue>(apiPath("queue")),
    list("running", LISTED_JOBS),
    list("succeeded", LISTED_JOBS),
    list("failed", LISTED_JOBS),
  ]);
  return {
    machine,
    machines,
    queue,
    running,
    ended: ended
      .flat()
      .sort((one, other) => other.created_at.localeCompare(one.created_at))
      .slice(0, LISTED_JOBS),
  };
}

function isFleet({ machine, machines }: Activity): boolean {
  return machines.length !== 1 || machines[0]?.name !== machine.name || machines[0].state === "stopped";
}

function QueueCard(activity: Activity): JSX.Element {
  const { queue, running } = activity;
  return (
    <Card title="Queue" aside={queue.state !== "open" && <Tag tone="doubt">{queue.state}</Tag>}>
      {running.map((job) => (
        <div class="stack tight" key={job.id}>
          <p>
            <a href={linkTo("jobs", job.id)}>
              <strong>{job.model.name}</strong>
            </a>
            {isFleet(activity) && <span class="muted"> on {job.machine}</span>}
          </p>
          <JobProgress job={job} />
        </div>
      ))}
      {queue.queued > 0 && <JobTable jobs={queue.next} />}
      {queue.queued > queue.next.length && (
        <a href={linkTo("jobs", "", { state: "queued" })}>All {count(queue.queued, "queued job")}</a>
      )}
      {running.length === 0 && queue.queued === 0 && <Empty>Nothing is running or waiting.</Empty>}
    </Card>
  );
}

function isTheSameElsewhere(one: Change, other: Change): boolean {
  const [key, otherKey] = [one, other].map(({ series, change_point }) =>
    JSON.stringify([{ ...series, machine: "" }, change_point.commit, change_point.is_worse]),
  );
  return key === otherKey && one.change_point.commit !== null;
}

/** Gives the largest change of each benchmark, with the unmarked regressions first. */
function worstOf(changes: Change[]): Change[] {
  const badness = ({ change_point: { is_worse, mark, percent } }: Change): number =>
    is_worse && mark === "none" ? Math.abs(percent ?? 100) : 0;
  const worst = new Map<string, Change>();
  for (const change of changes.toSorted((one, other) => badness(other) - badness(one))) {
    const key = JSON.stringify([change.series.project, change.series.benchmark]);
    const first = worst.get(key);
    if (!first) worst.set(key, { ...change, series: { ...change.series } });
    else if (isTheSameElsewhere(first, change)) first.series.machine += `, ${change.series.machine}`;
  }
  return [...worst.values()].slice(0, 6);
}

/** Finding change points reads every series, so it is done again only when a job has ended. */
function ChangesCard({ latestJob }: { latestJob: string }): JSX.Element {
  const changes = useLoaded(() => get<ChangeList>(apiPath("changes"), { limit: 200 }), latestJob);
  return (
    <Card title="Recent changes">
      <Await loaded={changes}>
        {(list) => <RecentChanges list={{ ...list, changes: worstOf(list.changes) }} />}
      </Await>
    </Card>
  );
}

export function OverviewView(): JSX.Element {
  const loaded = useLoaded(loadActivity, "", ({ queue }) => (queue.running !== null ? 1000 : 2000));
  return (
    <DropZone>
      {(prompt) => (
        <>
          <PageTitle
            title={loaded.value && !isFleet(loaded.value) ? loaded.value.machine.name : "Overview"}
          />
          <Await loaded={loaded}>
            {(activity) => (
              <>
                {isFleet(activity) ? (
                  <FleetCard {...activity} />
                ) : (
                  <MachineFacts machine={activity.machine} />
                )}
                {prompt}
                <QueueCard {...activity} />
                <ProjectsCard key={activity.ended[0]?.id} />
                <ChangesCard latestJob={activity.ended[0]?.id ?? ""} />
                <Card
                  title="Latest results"
                  aside={
                    <a class="end" href={linkTo("jobs")}>
                      All jobs
                    </a>
                  }
                >
                  {activity.ended.length > 0 ? (
                    <JobTable jobs={activity.ended} />
                  ) : (
                    <Empty>No job has ended yet.</Empty>
                  )}
                </Card>
              </>
            )}
          </Await>
        </>
      )}
    </DropZone>
  );
}
