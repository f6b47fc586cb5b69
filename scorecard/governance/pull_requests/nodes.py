"""What is read of GitHub's objects: each model, with the fields that the queries ask for it."""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import AliasPath, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

Item = TypeVar("Item")


class Node(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, alias_generator=to_camel)


class PageInfo(Node):
    has_next_page: bool
    end_cursor: str | None


class Page(Node, Generic[Item]):
    """A null among its nodes is an object that was withheld, and makes it invalid."""

    total_count: int
    page_info: PageInfo
    nodes: list[Item]


def paged(fields: str) -> str:
    return f"{{ totalCount pageInfo {{ hasNextPage endCursor }} nodes {{ {fields} }} }}"


class Account(Node):
    login: str


class Author(Account):
    kind: str = Field(alias="__typename")

    def is_called(self, login: str) -> bool:
        """An app has a suffix wherever it stands as a user."""
        return login in (self.login, f"{self.login}[bot]" if self.kind == "Bot" else None)


class Commit(Node):
    oid: str


class CommentsReview(Node):
    author_can_push_to_repository: bool
    commit: Commit | None


COMMENT = """id url body createdAt state viewerDidAuthor author { __typename login } originalCommit { oid }
pullRequestReview { authorCanPushToRepository commit { oid } }"""


class CommentNode(Node):
    id: str
    url: str
    body: str
    created_at: str
    state: Literal["PENDING", "SUBMITTED"]
    viewer_did_author: bool
    author: Author | None  # None once the account is deleted
    original_commit: Commit | None
    pull_request_review: CommentsReview | None


THREAD = f"""id path line originalLine isOutdated isResolved resolvedBy {{ login }}
comments(first: 50) {paged(COMMENT)}"""


class ThreadNode(Node):
    id: str
    path: str
    line: int | None
    original_line: int | None
    is_outdated: bool
    is_resolved: bool
    resolved_by: Account | None
    comments: Page[CommentNode]


REVIEW = "id state author { login }"


class ReviewNode(Node):
    id: str
    state: Literal["APPROVED", "CHANGES_REQUESTED", "COMMENTED", "DISMISSED", "PENDING"]
    author: Account | None


CHECK = """__typename
... on CheckRun { id name status conclusion startedAt completedAt
  checkSuite { app { slug } workflowRun { databaseId event workflow { id name } } } }
... on StatusContext { id context state }"""


class Workflow(Node):
    id: str
    name: str


class WorkflowRun(Node):
    database_id: int | None
    event: str
    workflow: Workflow


class App(Node):
    slug: str


class CheckSuite(Node):
    app: App | None
    workflow_run: WorkflowRun | None


class CheckRunNode(Node):
    kind: Literal["CheckRun"] = Field(alias="__typename")
    id: str
    name: str
    status: str
    conclusion: str | None
    started_at: str | None
    completed_at: str | None
    check_suite: CheckSuite


class StatusNode(Node):
    kind: Literal["StatusContext"] = Field(alias="__typename")
    id: str
    context: str
    state: str


CheckNode = Annotated[CheckRunNode | StatusNode, Field(discriminator="kind")]

HEAD = "id headRefOid reviews(states: [PENDING], first: 1) { totalCount }"


class Head(Node):
    id: str  # of the pull request
    head_ref_oid: str
    pending_reviews: int = Field(validation_alias=AliasPath("reviews", "totalCount"))  # one sees only one's own
