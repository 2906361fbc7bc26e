from learnscope.engine.models.base import Summable as Summable
