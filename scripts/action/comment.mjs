// Keeps one comment on a pull request up to date. It takes the file that holds the comment's Markdown.
import { readFileSync } from 'node:fs';

const PAGE_SIZE = 100;
const {
  GITHUB_API_URL,
  GITHUB_REPOSITORY,
  GITHUB_EVENT_PATH,
  GITHUB_JOB = '',
  INPUT_TOKEN,
  INPUT_WORKING_DIRECTORY = '',
} = process.env;
// Jobs that audit different folders each keep their own comment.
const MARK = `<!-- corral ${encodeURIComponent(`${GITHUB_JOB} ${INPUT_WORKING_DIRECTORY}`)} -->`;

async function call(method, path, body) {
  const response = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}/issues/${path}`, {
    method,
    headers: {
      authorization: `Bearer ${INPUT_TOKEN}`,
      accept: 'application/vnd.github+json',
      'content-type': 'application/json',
    },
    body: body && JSON.stringify({ body }),
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status}`);
  return response.json();
}

async function earlierComment(pullRequest) {
  for (let page = 1; ; page++) {
    const comments = await call('GET', `${pullRequest}/comments?per_page=${PAGE_SIZE}&page=${page}`);
    const own = comments.find(({ body }) => body?.startsWith(MARK));
    if (own || comments.length < PAGE_SIZE) return own;
  }
}

/** A change that never had anything to grade gets no comment. */
async function keepComment(pullRequest, markdown, onlyUpdates) {
  const earlier = await earlierComment(pullRequest);
  const body = `${MARK}\n${markdown}`;
  if (earlier) await call('PATCH', `comments/${earlier.id}`, body);
  else if (!onlyUpdates) await call('POST', `${pullRequest}/comments`, body);
}

const [file, mode] = process.argv.slice(2);
const pullRequest = JSON.parse(readFileSync(GITHUB_EVENT_PATH, 'utf8')).pull_request?.number;
try {
  if (pullRequest) await keepComment(pullRequest, readFileSync(file, 'utf8'), mode === 'update-only');
} catch (error) {
  // A pull request from a fork has a token that cannot write.
  console.log(
    `::notice::Corral could not comment (${error.message}). That takes the permission pull-requests: write. The job summary has the report.`,
  );
}
