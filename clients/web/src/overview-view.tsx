import type { JSX } from "preact";
import { apiPath, get } from "./api/client";
import type { ChangeList, Job, JobList, Machine, Queue } from "./api/types";
import { useLoaded } from "./api/use-loaded";
import { count } from "./format";
import { RecentChanges } from "./history/recent-changes";
import { JobProgress } from "./jobs/job-progress";
import { JobTable } from "./jobs/job-table";
import { Tag } from "./parts/labels";
import { Card, Facts, PageTitle } from "./parts/layout";
import { Await, Empty } from "./parts/notices";
import { linkTo } from "./route";
import { DropZone } from "./upload/drop-zone";

const LISTED_JOBS = 8;

interface Activity {
  machine: Machine;
  queue: Queue;
  running: Job[];
  ended: Job[];
}

async function loadActivity(): Promise<Activity> {
  const list = async (state: string, size: number): Promise<Job[]> =>
    (await get<JobList>(apiPath("jobs"), { state, page_size: size })).jobs;
  const [machine, queue, running, ...ended] = await Promise.all([
    get<Machine>(apiPath("machine")),
    get<Queue>(apiPath("queue")),
    list("running", 1),
    list("succeeded", LISTED_JOBS),
    list("failed", LISTED_JOBS),
  ]);
  return {
    machine,
    queue,
    running,
    ended: ended
      .flat()
      .sort((one, other) => other.created_at.localeCompare(one.created_at))
      .slice(0, LISTED_JOBS),
  };
}

function MachineFacts({ machine }: { machine: Machine }): JSX.Element {
  const engines = machine.engines.map((engine) => (
    <span title={engine.reason ?? undefined}>
      <Tag tone={engine.test_double ? "doubt" : engine.available ? "good" : "plain"}>
        {engine.available
          ? `${engine.name} ${engine.test_double ? "(test double)" : (engine.version ?? "")}`
          : `no ${engine.name}`}
      </Tag>{" "}
    </span>
  ));
  return (
    <Facts
      of={[
        ["Chip", machine.chip],
        ["Cores", machine.cpu_count],
        [
          "Memory",
          machine.memory_bytes === null ? "unknown" : `${Math.round(machine.memory_bytes / 2 ** 30)} GiB`,
        ],
        [
          "System",
          machine.os_version.includes(machine.os)
            ? machine.os_version
            : `${machine.os} ${machine.os_version}`,
        ],
        ["Build", machine.os_build],
        ["Engines", engines],
        ["aneprof", machine.aneprof_version],
      ]}
    />
  );
}

function QueueCard({ queue, running: [job] }: Activity): JSX.Element {
  return (
    <Card title="Queue" aside={queue.state !== "open" && <Tag tone="doubt">{queue.state}</Tag>}>
      {job && (
        <div class="stack tight">
          <a href={linkTo("jobs", job.id)}>
            <strong>{job.model.name}</strong>
          </a>
          <JobProgress job={job} />
        </div>
      )}
      {queue.queued > 0 && <JobTable jobs={queue.next} />}
      {queue.queued > queue.next.length && (
        <a href={linkTo("jobs", "", { state: "queued" })}>All {count(queue.queued, "queued job")}</a>
      )}
      {!job && queue.queued === 0 && <Empty>Nothing is running or waiting.</Empty>}
    </Card>
  );
}

/** Finding change points reads every series, so it is done again only when a job has ended. */
function ChangesCard({ latestJob }: { latestJob: string }): JSX.Element {
  const changes = useLoaded(() => get<ChangeList>(apiPath("changes"), { limit: 6 }), latestJob);
  return (
    <Card title="Recent changes">
      <Await loaded={changes}>{(list) => <RecentChanges changes={list.changes} />}</Await>
    </Card>
  );
}

export function OverviewView(): JSX.Element {
  const loaded = useLoaded(loadActivity, "", ({ queue }) => (queue.running !== null ? 1000 : 2000));
  return (
    <DropZone>
      {(prompt) => (
        <>
          <PageTitle title={loaded.value?.machine.name ?? "Overview"} />
          <Await loaded={loaded}>
            {(activity) => (
              <>
                <MachineFacts machine={activity.machine} />
                {prompt}
                <QueueCard {...activity} />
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
